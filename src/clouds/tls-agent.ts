/** Opens TLS connections, through the proxy that `https_proxy` names unless `no_proxy` covers the host. */
import { request } from "node:http";
import { Agent } from "node:https";
import type { Duplex } from "node:stream";
import { type ConnectionOptions, connect, createSecureContext } from "node:tls";
import ipaddr from "ipaddr.js";
import { readCidr } from "../base/cidr.ts";
import { GrigriError } from "../base/errors.ts";

type Done = (error: Error | null, socket?: Duplex) => void;
type Connector = { createConnection(options: ConnectionOptions, done: Done): Duplex | undefined };

export function proxyFor(host: string, port: number | string, env = process.env): URL | undefined {
  const named = env.https_proxy || env.HTTPS_PROXY;
  if (!named) return undefined;
  const exempt = `localhost,127.0.0.0/8,::1,${env.no_proxy || env.NO_PROXY || ""}`.toLowerCase().split(/[\s,]+/);
  const covers = (entry: string): boolean => {
    const network = readCidr(entry);
    if (network) return ipaddr.isValid(host) && readCidr(`${host}/${network.split("/")[1]}`) === network;
    const suffix = entry.replace(/^\*?\.?/, ".");
    return entry === "*" || [`.${host}`, `.${host}:${port}`].some((name) => name.endsWith(suffix));
  };
  if (exempt.filter(Boolean).some(covers)) return undefined;
  const url = named.includes("://") ? named : `http://${named}`;
  if (URL.canParse(url) && url.startsWith("http://")) return new URL(url);
  // It may hold a password, so it is not quoted.
  throw new GrigriError("invalid", "https_proxy is not an address of the form http://HOST:PORT");
}

/** With `ca`, no other authority is trusted. */
export function tlsAgent(ca: string, timeoutMs: number): Agent {
  const agent = new Agent({ secureContext: createSecureContext(ca ? { ca } : {}) }) as Agent & Connector;
  const direct = (agent as Connector).createConnection.bind(agent);
  (agent as Connector).createConnection = (options, done) => {
    const { host = "", port = 443 } = options;
    const proxy = proxyFor(host, port);
    if (!proxy) return direct(options, done);
    const path = `${host.includes(":") ? `[${host}]` : host}:${port}`;
    const account = proxy.username && decodeURIComponent(`${proxy.username}:${proxy.password}`);
    const headers = {
      host: path,
      ...(account && { "proxy-authorization": `Basic ${Buffer.from(account).toString("base64")}` }),
    };
    request(proxy.origin, { method: "CONNECT", path, headers, agent: false, signal: AbortSignal.timeout(timeoutMs) })
      .on("error", (error) => done(new Error(`proxy ${proxy.host}: ${error.message}`)))
      .on("connect", ({ statusCode }, socket) => {
        if (statusCode === 200) return done(null, connect({ ...options, socket }));
        socket.destroy();
        done(new Error(`proxy ${proxy.host} answered HTTP ${statusCode}`));
      })
      .end();
    return undefined;
  };
  return agent;
}
