import { once } from "node:events";
import type { ServerResponse } from "node:http";
import type { GrigriError } from "../../base/errors.ts";

export interface EventSource {
  open(signal: AbortSignal): AsyncIterable<unknown>;
  /** Ends the stream early, with its reason as the error. */
  readonly ended: AbortSignal;
  diagnose(error: unknown): GrigriError;
  readonly heartbeatMs: number;
}

/** Sends events as lines of JSON, taking the next only when the caller has room for it. */
export async function sendEvents(response: ServerResponse, source: EventSource): Promise<void> {
  source.ended.throwIfAborted();
  if (response.destroyed) return;
  const over = new AbortController();
  const events = source.open(over.signal);
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write("\n"), source.heartbeatMs);
  const finish = (last: object): void => {
    if (over.signal.aborted) return;
    over.abort();
    clearInterval(heartbeat);
    source.ended.removeEventListener("abort", interrupt);
    response.end(`${JSON.stringify(last)}\n`);
  };
  const interrupt = (): void => finish({ error: source.ended.reason });
  source.ended.addEventListener("abort", interrupt);
  response.once("close", () => finish({ end: true }));
  response.writeHead(200, { "content-type": "application/x-ndjson" }).flushHeaders();
  try {
    for await (const event of events) {
      if (over.signal.aborted) break;
      if (!response.write(`${JSON.stringify({ event })}\n`)) await once(response, "drain", { signal: over.signal });
    }
    finish({ end: true });
  } catch (error) {
    if (!over.signal.aborted) finish({ error: source.diagnose(error) });
  }
}
