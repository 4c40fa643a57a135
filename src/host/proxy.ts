/** Which proxy leads to a host, and tunnels through it. */
import { request } from "node:http";
import type { Socket } from "node:net";
import { cidrHolds, readCidr } from "../base/cidr.ts";
import { GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

let settings = (): Variables | undefined => undefined;

/** Whenever `read` gives variables, this process uses them in place of its environment's. */
export function useProxySettings(read: () => Variables | undefined): void {
  settings = read;
}

/** Undefined if the host is reached directly, as loopback always is. An IPv6 address may have brackets. */
export function proxyFor(
  host: string,
  port: number | string,
  env: Variables = settings() ?? process.env,
  scheme: "http" | "https" = "https",
): URL | undefined {
  const variable = `${scheme}_proxy`;
  const named = env[variable] || env[variable.toUpperCase()];
  if (!named) return undefined;
  const bare = host.replace(/^\[|\]$/g, "").toLowerCase();
  const exempt = `localhost,127.0.0.0/8,::1,${env.no_proxy || env.NO_PROXY || ""}`.toLowerCase().split(/[\s,]+/);
  const covers = (entry: string): boolean => {
    if (readCidr(entry)) return cidrHolds(entry, bare);
    const suffix = entry.replace(/[[\]]/g, "").replace(/^\*?\.?/, ".");
    return entry === "*" || [`.${bare}`, `.${bare}:${port}`].some((name) => name.endsWith(suffix));
  };
  if (exempt.filter(Boolean).some(covers)) return undefined;
  const url = named.includes("://") ? named : `http://${named}`;
  if (URL.canParse(url) && url.startsWith("http://")) return new URL(url);
  // It may hold a password, so it is not quoted.
  throw new GrigriError("invalid", `${variable} is not an address of the form http://HOST:PORT`, {
    hint: `grigri's own requests can use no other kind of proxy: change that variable or setting, or add ${bare} to no_proxy`,
  });
}

export function proxyHeaders({ username, password }: URL): Strings {
  if (!username) return {};
  // Unlike decodeURIComponent, this lets a stray "%" stand for itself.
  const account = `${username}:${password}`.replace(/%([0-9a-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return { "proxy-authorization": `Basic ${Buffer.from(account, "latin1").toString("base64")}` };
}

/** A connection to the host, ready for a TLS handshake. The signal covers only its opening. */
export function tunnel(proxy: URL, host: string, port: number | string, signal: AbortSignal): Promise<Socket> {
  const path = `${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}:${port}`;
  return new Promise((resolve, reject) => {
    const headers = { host: path, ...proxyHeaders(proxy) };
    const call = request(proxy.origin, { method: "CONNECT", path, headers, agent: false });
    const giveUp = (): void => void call.destroy(new Error("no answer"));
    signal.addEventListener("abort", giveUp);
    call
      .on("error", (error) => reject(new Error(`proxy ${proxy.host}: ${error.message}`)))
      .on("connect", ({ statusCode }, socket) => {
        signal.removeEventListener("abort", giveUp);
        if (statusCode === 200) return resolve(socket);
        socket.destroy();
        reject(new Error(`proxy ${proxy.host} answered HTTP ${statusCode}`));
      })
      .end();
  });
}
