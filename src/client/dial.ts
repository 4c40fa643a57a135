import { connect, createSecureContext, type TLSSocket } from "node:tls";
import { describeError, GrigriError } from "../base/errors.ts";
import { errnoOf } from "../host/files.ts";
import type { ControllerRecord } from "./state.ts";
import { distrust, readAuthorities } from "./trust.ts";

/** The head start that each address has on the next. With many addresses it shrinks, so the last starts in time. */
const staggerMs = 100;
const lastStartMs = 500;

function explain(error: unknown): string {
  return errnoOf(error) === "ECONNREFUSED" ? "connection refused" : describeError(error).trim();
}

/**
 * Races the addresses, and resolves to the first that proves to be the controller. The kernel accepts connections even
 * for a frozen process, so only a finished handshake counts as an answer.
 */
export async function dial(record: ControllerRecord, name: string, timeoutMs: number): Promise<TLSSocket> {
  const { addresses } = record;
  const authorities = readAuthorities(record.caCert, name);
  const secureContext = createSecureContext({ ca: [] });
  const sockets: TLSSocket[] = [];
  const faults: string[] = [];
  let failed = 0;
  let settled = false;
  let stagger: NodeJS.Timeout | undefined;

  return new Promise((resolve, reject) => {
    const finish = (winner?: TLSSocket): void => {
      if (settled) return;
      settled = true;
      clearTimeout(deadline);
      clearTimeout(stagger);
      for (const socket of sockets) if (socket !== winner) socket.destroy();
      if (winner) resolve(winner);
      else {
        const lines = addresses.map((address, i) => `${address}: ${faults[i] ?? `no answer in ${timeoutMs / 1000}s`}`);
        const detail = lines.join("\n") || "it has no addresses";
        const hint = "check that the controller is running, and that nothing blocks its address";
        reject(new GrigriError("unreachable", `cannot reach controller "${name}"`, { detail, hint }));
      }
    };
    const startNext = (): void => {
      clearTimeout(stagger);
      const index = sockets.length;
      const address = addresses[index];
      if (address === undefined || settled) return;
      const colon = address.lastIndexOf(":");
      // No server name is sent: a controller has one certificate, and Node takes 3 ms to see that a name is no address.
      const socket = connect({
        host: address.slice(0, colon).replace(/^\[(.*)\]$/, "$1"),
        port: Number(address.slice(colon + 1)),
        secureContext,
        // Checked below instead: no caller sees the socket until it has passed.
        rejectUnauthorized: false,
      });
      sockets.push(socket.setNoDelay());
      socket.once("secureConnect", () => {
        const fault = distrust(socket.getPeerX509Certificate(), authorities, Date.now());
        if (fault === undefined) finish(socket);
        else socket.destroy(new Error(fault));
      });
      socket.on("error", (error) => {
        faults[index] = explain(error);
        if (++failed === addresses.length) finish();
        else startNext();
      });
      stagger = setTimeout(startNext, Math.min(staggerMs, lastStartMs / addresses.length));
    };
    // If it was we who were held up, an answer that is already waiting is read first.
    const deadline = setTimeout(() => setImmediate(() => finish()), timeoutMs);
    if (addresses.length === 0) finish();
    else startNext();
  });
}
