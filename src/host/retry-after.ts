import type { IncomingHttpHeaders } from "node:http";

/** How long a server asks to be left alone, whether it gives seconds or a date. Undefined if it does not say. */
export function retryAfterMs({ "retry-after": asked = "" }: IncomingHttpHeaders): number | undefined {
  const ms = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
