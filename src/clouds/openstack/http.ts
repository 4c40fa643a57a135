/** What every request to a service has in common. */
import type { Strings } from "../../base/records.ts";
import { retryAfterMs } from "../../host/retry-after.ts";
import type { HttpLimits, HttpReply, HttpRequest } from "../transport.ts";

export const httpLimits: HttpLimits = { atOnce: 8, timeoutMs: 60_000, mostBytes: 64 * 2 ** 20, mostRepeats: 3 };

export function jsonRequest(doing: string, method: string, url: string, headers: Strings, body?: object): HttpRequest {
  return {
    ...{ doing, method, url, body: JSON.stringify(body) },
    headers: () => ({ ...(body && { "content-type": "application/json" }), ...headers }),
    repeatAfterMs: (reply) => pauseAskedFor(method, reply),
    hint: "check the address, with its http or https, and any firewall or proxy on the way",
  };
}

function pauseAskedFor(method: string, { status, headers }: HttpReply): number | undefined {
  const askedMs = retryAfterMs(headers);
  if (status === 429) return askedMs ?? 1000;
  // Cinder's rate limit. Its quotas have the same status, with a pause of 0.
  if (status === 413) return askedMs || undefined;
  // A 503 may come from a proxy that has already passed the request on.
  return status === 503 && method === "GET" ? askedMs : undefined;
}
