import type { X509Certificate } from "node:crypto";
import { type ConnectionOptions, connect, createSecureContext, type TLSSocket } from "node:tls";
import { describeError, GrigriError } from "../base/errors.ts";
import { errnoOf } from "../host/files.ts";
import type { ControllerRecord } from "./state.ts";
import { distrust, foreign, readAuthorities } from "./trust.ts";

/** The head start that each address has on the next. With many addresses it shrinks, so the last starts in time. */
const staggerMs = 100;
const lastStartMs = 500;

const dialled = new WeakMap<TLSSocket, string>();

/** Which of the record's addresses a socket of `dial` leads to. */
export function addressOf(socket: TLSSocket): string {
  return dialled.get(socket) ?? "";
}

const presented = new WeakMap<TLSSocket, X509Certificate | undefined>();

/** Node hands a peer's certificate over only once, and `dial` has asked. */
export function certificateOf(socket: TLSSocket): X509Certificate | undefined {
  return presented.get(socket);
}

function explain(error: unknown): string {
  return errnoOf(error) === "ECONNREFUSED" ? "connection refused" : describeError(error).trim();
}

function repairHint({ user }: ControllerRecord): string {
  return `another controller may have that address; if this one's authority was replaced, a superuser runs "grigri change-user-password ${user} --reset", and you "grigri register --replace"`;
}

/**
 * Races the addresses, and resolves to the first that proves to be the controller. The kernel accepts connections even
 * for a frozen process, so only a finished handshake counts as an answer.
 */
export async function dial(record: ControllerRecord, name: string, timeoutMs: number): Promise<TLSSocket> {
  const { addresses } = record;
  const authorities = readAuthorities(record.caCert, name);
  const secureContext = createSecureContext({ ca: [] });
  // Most users have no proxy, and are spared the loading of that code.
  const proxies = process.env.https_proxy || process.env.HTTPS_PROXY ? await import("../host/proxy.ts") : undefined;
  const routes = addresses.map((address) => {
    const colon = address.lastIndexOf(":");
    const [host, port] = [address.slice(0, colon).replace(/^\[(.*)\]$/, "$1"), Number(address.slice(colon + 1))];
    return { host, port, proxy: proxies?.proxyFor(host, port) };
  });
  const tunnels = proxies && new AbortController();
  const sockets: TLSSocket[] = [];
  let started = 0;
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
      tunnels?.abort();
      for (const socket of sockets) if (socket !== winner) socket.destroy();
      if (winner) resolve(winner);
      else {
        const lines = addresses.map((address, i) => `${address}: ${faults[i] ?? `no answer in ${timeoutMs / 1000}s`}`);
        const detail = lines.join("\n") || "it has no addresses";
        const proxy = routes.find((route) => route.proxy)?.proxy;
        const hint = faults.includes(foreign)
          ? repairHint(record)
          : `check that the controller is running, and that nothing blocks its address${proxy ? `; https_proxy sends this through ${proxy.host}, unless no_proxy covers the address` : ""}`;
        reject(new GrigriError("unreachable", `cannot reach controller "${name}"`, { detail, hint }));
      }
    };
    const startNext = (): void => {
      clearTimeout(stagger);
      const index = started;
      const route = routes[index];
      if (route === undefined || settled) return;
      started++;
      const fail = (error: unknown): void => {
        faults[index] = explain(error);
        if (++failed === addresses.length) finish();
        else startNext();
      };
      const { host, port, proxy } = route;
      if (!proxy || !tunnels) shakeHands({ host, port }, index, fail);
      else
        proxies.tunnel(proxy, host, port, tunnels.signal).then((socket) => shakeHands({ socket }, index, fail), fail);
      stagger = setTimeout(startNext, Math.min(staggerMs, lastStartMs / addresses.length));
    };
    const shakeHands = (way: ConnectionOptions, index: number, fail: (error: unknown) => void): void => {
      if (settled) return void way.socket?.destroy();
      // No server name is sent: a controller has one certificate, and Node takes 3 ms to see that a name is no address.
      // That certificate is checked below instead: no caller sees the socket until it has passed.
      const socket = connect({ ...way, secureContext, rejectUnauthorized: false });
      dialled.set(socket, addresses[index] ?? "");
      sockets.push(socket.setNoDelay().on("error", fail));
      socket.once("secureConnect", () => {
        presented.set(socket, socket.getPeerX509Certificate());
        const fault = distrust(certificateOf(socket), authorities, Date.now());
        if (fault === undefined) finish(socket);
        else socket.destroy(new Error(fault));
      });
    };
    // If it was we who were held up, an answer that is already waiting is read first.
    const deadline = setTimeout(() => setImmediate(() => finish()), timeoutMs);
    if (addresses.length === 0) finish();
    else startNext();
  });
}
