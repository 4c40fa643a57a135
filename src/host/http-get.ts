/** Downloads, through whichever proxy applies. */
import { once } from "node:events";
import { type Agent, get, type IncomingMessage } from "node:http";
import { agentFor } from "./http-agent.ts";

const mostRedirects = 5;
const proxyMs = 30_000;

/** The body of a reply with status 200. Any other is an error, as in "HTTP 404". */
export async function openUrl(url: string, signal: AbortSignal): Promise<IncomingMessage> {
  let next = new URL(url);
  for (let redirects = 0; ; redirects++) {
    const agent: Agent = agentFor(next, "", proxyMs);
    const request = get(next, { agent, signal, headers: { "user-agent": "grigri" } }).on("error", () => undefined);
    const [reply] = (await once(request, "response", { signal })) as [IncomingMessage];
    const { statusCode = 0, headers } = reply;
    if (statusCode === 200) return reply;
    reply.destroy();
    if (statusCode < 300 || statusCode > 399 || !headers.location || redirects === mostRedirects)
      throw new Error(`HTTP ${statusCode}`);
    const target = new URL(headers.location, next);
    if (next.protocol === "https:" && target.protocol !== "https:") throw new Error("it redirects away from https");
    next = target;
  }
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
