/** A TLS connection to whichever of the controller's addresses answers first. */
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { type ConnectionOptions, connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { describeError, GrigriError } from "../../base/errors.ts";
import { same } from "../../base/records.ts";
import { addressesFile } from "../../host/boot-script-paths.ts";
import { certificatesIn } from "../../host/certificate-chain.ts";
import { readIfPresent, writeDurably } from "../../host/files.ts";
import type { AgentSeed } from "../../protocol/agent.ts";
import { localAgentAddress, serverName } from "../../protocol/wire.ts";
import { heldAuthorities, restoredAuthorities } from "./authorities.ts";
import { socketPath } from "./layout.ts";

/** How long a silent address holds up the next. One that fails holds up nothing. */
const headStartMs = 250;
const timeoutMs = 10_000;

export type Dial = () => Promise<TLSSocket>;

/** Where the controller is, and whom to trust there. */
export type Route = Readonly<{ pem: string; addresses: readonly string[] }>;

type Seeded = Pick<AgentSeed, "addresses" | "caCert">;

export function readRoute({ addresses, caCert }: Seeded, folder: string): Route {
  const pem = heldAuthorities(folder, caCert) + restoredAuthorities(folder, addresses);
  return { pem, addresses: addressesOf(addresses, folder) };
}

/** `kept` gives the route once the folder's files can no longer be relied on. */
export function dialer(seed: Seeded, folder: string, kept?: () => Route | undefined): Dial {
  let known: { pem: string; secureContext: SecureContext } | undefined;
  return async () => {
    const { pem, addresses } = kept?.() ?? readRoute(seed, folder);
    // As a list, since Node takes an empty text to mean the public authorities.
    if (known?.pem !== pem) known = { pem, secureContext: createSecureContext({ ca: certificatesIn(pem) }) };
    const trust = { secureContext: known.secureContext, servername: serverName, rejectUnauthorized: true };
    const sockets: TLSSocket[] = [];
    const attempts: Promise<TLSSocket>[] = [];
    let winner: TLSSocket | undefined;
    try {
      for (const address of addresses) {
        const socket = connect({ ...trust, ...endpointOf(address, folder) });
        const attempt = handshake(socket, address);
        sockets.push(socket);
        attempts.push(attempt);
        const headStart = pause(headStartMs, undefined);
        winner = await Promise.race([attempt, Promise.any(attempts), headStart]).catch(() => undefined);
        if (winner) return winner;
      }
      winner = await Promise.any(attempts);
      return winner;
    } catch (cause) {
      const detail = (cause instanceof AggregateError ? cause.errors : [cause]).map(describeError).join("; ");
      throw new GrigriError("unreachable", "cannot reach the controller", { cause, detail });
    } finally {
      for (const socket of sockets) if (socket !== winner) socket.destroy();
    }
  };
}

/** Read at each dial, so that a restore or a new member reaches an agent without restarting it. */
export function addressesOf(seeded: readonly string[], folder: string): readonly string[] {
  if (!seeded.includes(localAgentAddress)) return movedTo(folder) ?? seeded;
  // Each daemon of a local controller has its own socket there.
  const sockets = dirname(localAgentAddress.slice("unix:".length));
  const names = existsSync(join(folder, sockets)) ? readdirSync(join(folder, sockets)) : [];
  return [
    ...(movedTo(folder) ?? seeded),
    ...names.filter((name) => /^api-\d+\.sock$/.test(name)).map((name) => `unix:${sockets}/${name}`),
  ];
}

export function learnAddresses(addresses: readonly string[], folder: string): void {
  if (addresses.length === 0 || same(addresses.toSorted(), movedTo(folder)?.toSorted())) return;
  writeDurably(join(folder, addressesFile), `${addresses.join("\n")}\n`);
}

function movedTo(folder: string): string[] | undefined {
  return readIfPresent(join(folder, addressesFile))?.match(/\S+:\d+/g) ?? undefined;
}

function endpointOf(address: string, folder: string): ConnectionOptions {
  if (address.startsWith("unix:")) return { path: socketPath(join(folder, address.slice("unix:".length))) };
  const colon = address.lastIndexOf(":");
  return { host: address.slice(0, colon).replace(/^\[(.*)\]$/, "$1"), port: Number(address.slice(colon + 1)) };
}

function handshake(socket: TLSSocket, address: string): Promise<TLSSocket> {
  return new Promise((resolve, reject) => {
    socket.setTimeout(timeoutMs, () => socket.destroy(new Error("no answer")));
    socket.on("error", (error) => reject(new Error(`${address}: ${error.message}`)));
    socket.once("secureConnect", () => resolve(socket.setTimeout(0).setNoDelay()));
  });
}
