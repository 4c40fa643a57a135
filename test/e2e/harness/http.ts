import { request } from "node:http";
import { text } from "node:stream/consumers";
import { patienceMs } from "./until.ts";

/** GET, or PUT if there is a body. Each call has a connection of its own, so none outlives a server. */
export function http(url: string, body?: string): Promise<{ status: number | undefined; text: string }> {
  const options = { method: body === undefined ? "GET" : "PUT", agent: false, signal: AbortSignal.timeout(patienceMs) };
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      text(response).then((text) => resolve({ status: response.statusCode, text }), reject);
    })
      .on("error", reject)
      .end(body);
  });
}
