import { createHash, timingSafeEqual } from "node:crypto";

/** For secrets that are long and random, so that a fast hash is as good as a slow one. */
export function digest(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export function matchesDigest(secret: string, expected: string | null | undefined): boolean {
  const actual = digest(secret);
  return expected?.length === actual.length && timingSafeEqual(Buffer.from(actual), Buffer.from(expected));
}
