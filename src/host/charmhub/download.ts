/** One file of the store's, checked against the size and the hash that it lists. */
import { createHash } from "node:crypto";
import { GrigriError } from "../../base/errors.ts";
import { request } from "./http.ts";
import type { Download } from "./shapes.ts";
import type { StoreLink } from "./store.ts";

export interface StoreFile {
  /** For messages. */
  readonly label: string;
  readonly download: Download;
  readonly mostBytes: number;
}

export function checkListing({ label, download: { url, size }, mostBytes }: StoreFile): void {
  if (size > mostBytes)
    throw new GrigriError("too-large", `cannot download ${label}: it is over ${mostBytes / 2 ** 20} MiB`);
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new GrigriError("unavailable", `cannot download ${label}: the store gives no web address for it`);
}

async function* checked(
  body: AsyncIterable<Buffer>,
  { size, "hash-sha-256": expected }: Download,
): AsyncIterable<Buffer> {
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > size) throw new Error(`it is longer than the ${size} bytes that the store lists`);
    hash.update(chunk);
    yield chunk;
  }
  const actual = hash.digest("hex");
  if (actual !== expected) throw new Error(`it is corrupt: its SHA-256 is ${actual}, and the store lists ${expected}`);
}

/** `keep` is called anew for each try. Its content ends in an error unless it is whole and sound. */
export function downloadFile(
  store: StoreLink,
  { label, download }: StoreFile,
  keep: (content: AsyncIterable<Buffer>) => Promise<unknown>,
): Promise<void> {
  const what = `download ${label}`;
  return request(store, what, download.url, undefined, async (status, body) => {
    if (status !== 200)
      throw new GrigriError("unavailable", `cannot ${what}: ${new URL(download.url).origin} answered HTTP ${status}`);
    // `keep` may take the network's failure for its own, which would not be tried again.
    let broken: unknown;
    async function* content(): AsyncIterable<Buffer> {
      try {
        yield* checked(body, download);
      } catch (error) {
        broken = error;
        throw error;
      }
    }
    await keep(content()).catch((error) => {
      throw broken ?? error;
    });
  });
}
