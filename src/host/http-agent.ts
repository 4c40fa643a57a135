/** Agents that honour `http_proxy`, `https_proxy` and `no_proxy`, which they read at each request. */
import { Agent, type ClientRequest } from "node:http";
import { Agent as TlsAgent } from "node:https";
import type { Duplex } from "node:stream";
import { type ConnectionOptions, connect, createSecureContext } from "node:tls";
import { proxyFor, proxyHeaders, tunnel, type Variables } from "./proxy.ts";

type Done = (error: Error | null, socket?: Duplex) => void;

/** What Node calls on an agent, and its types leave out. */
interface Internals {
  addRequest(request: ClientRequest, options: ConnectionOptions): void;
  createConnection(options: ConnectionOptions, done: Done): Duplex | undefined;
}

/**
 * Serves every URL with the scheme of `url`, and can be given to the `request` of node:http for either scheme. With
 * `ca`, no other authority is trusted. Unless `verify`, any certificate is. `timeoutMs` is for the proxy's answer.
 * `proxies` stands in for the environment.
 */
export function agentFor(url: string | URL, ca: string, timeoutMs: number, verify = true, proxies?: Variables): Agent {
  return new URL(url).protocol === "https:" ? tlsAgent(ca, timeoutMs, verify, proxies) : plainAgent(proxies);
}

/** Sends the proxy the whole URL, since most refuse to tunnel to any port but 443. */
function plainAgent(proxies: Variables | undefined): Agent {
  const agent = new Agent() as Agent & Internals;
  const direct = agent.addRequest.bind(agent);
  agent.addRequest = (request, options) => {
    const proxy = proxyFor(options.host ?? "", options.port ?? 80, proxies, "http");
    if (!proxy) return direct(request, options);
    request.path = `http://${request.getHeader("host")}${request.path}`;
    for (const [name, value] of Object.entries(proxyHeaders(proxy))) request.setHeader(name, value);
    direct(request, { ...options, host: proxy.hostname.replace(/^\[|\]$/g, ""), port: Number(proxy.port || 80) });
  };
  return agent;
}

function tlsAgent(ca: string, timeoutMs: number, verify: boolean, proxies: Variables | undefined): Agent {
  const secureContext = createSecureContext(ca ? { ca } : {});
  const agent = new TlsAgent({ secureContext, ...(!verify && { rejectUnauthorized: false }) }) as TlsAgent & Internals;
  const direct = (agent as Internals).createConnection.bind(agent);
  (agent as Internals).createConnection = (options, done) => {
    const { host = "", port = 443 } = options;
    const proxy = proxyFor(host, port, proxies);
    if (!proxy) return direct(options, done);
    tunnel(proxy, host, port, AbortSignal.timeout(timeoutMs))
      .then((socket) => connect({ ...options, socket }))
      .then((socket) => done(null, socket), done);
    return undefined;
  };
  return agent;
}
