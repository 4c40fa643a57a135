import type { IncomingMessage } from "node:http";

/** Whether a browser sent this for a page of another origin, which another port of the same host is too. */
export function isCrossSite({ headers: { origin, host } }: IncomingMessage): boolean {
  // Plain HTTP is how the page comes through the relay of `grigri dashboard`.
  return origin !== undefined && origin !== `https://${host}` && origin !== `http://${host}`;
}
