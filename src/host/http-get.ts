/** Downloads, through whichever proxy applies. */
import { once } from "node:events";
import { type Agent, type IncomingMessage, request } from "node:http";
import { agentFor } from "./http-agent.ts";
import type { Variables } from "./proxy.ts";

const mostRedirects = 5;
const proxyMs = 30_000;

export interface Asking {
  /** Sent with POST. */
  readonly json?: unknown;
  /** In place of the environment's. */
  readonly proxies?: Variables | undefined;
}

/** Follows redirects, and gives the last reply whatever its status. */
export async function askUrl(
  url: string,
  signal: AbortSignal,
  { json, proxies }: Asking = {},
): Promise<IncomingMessage> {
  const body = json === undefined ? undefined : JSON.stringify(json);
  const method = body ? "POST" : "GET";
  const sent = { "user-agent": "grigri", ...(body && { "content-type": "application/json" }) };
  let next = new URL(url);
  for (let redirects = 0; ; redirects++) {
    const agent: Agent = agentFor(next, "", proxyMs, true, proxies);
    const call = request(next, { agent, signal, method, headers: sent }).on("error", () => undefined);
    const [reply] = (await once(call.end(body), "response", { signal })) as [IncomingMessage];
    const { statusCode = 0, headers } = reply;
    if (statusCode < 300 || statusCode > 399 || !headers.location || redirects === mostRedirects) return reply;
    reply.destroy();
    const target = new URL(headers.location, next);
    if (next.protocol === "https:" && target.protocol !== "https:") throw new Error("it redirects away from https");
    next = target;
  }
}

/** The body of a reply with status 200. Any other is an error, as in "HTTP 404". */
export async function openUrl(url: string, signal: AbortSignal): Promise<IncomingMessage> {
  const reply = await askUrl(url, signal);
  if (reply.statusCode === 200) return reply;
  reply.destroy();
  throw new Error(`HTTP ${reply.statusCode}`);
}

/** A small text, of up to 1 MiB, within 30 s. */
export async function getText(url: string): Promise<string> {
  const signal = AbortSignal.timeout(30_000);
  let text = "";
  try {
    for await (const chunk of (await openUrl(url, signal)).setEncoding("utf8")) {
      text += chunk;
      if (text.length > 2 ** 20) throw new Error("it is larger than 1 MiB");
    }
  } catch (error) {
    throw signal.aborted ? new Error("no answer in 30s") : error;
  }
  return text;
}
