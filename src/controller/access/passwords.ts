/** A chosen password gets a slow, salted hash. Everything else that proves a user is random, and needs only a fast one. */
import { scrypt } from "node:crypto";
import { accessLimits } from "../../base/access.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Random } from "../../base/ports.ts";
import { digest, matchesDigest } from "../secrets.ts";

/** 16 MiB, five times over. Other costs would be another scheme. */
const scheme = "scrypt1";
const cost = { N: 2 ** 14, r: 8, p: 5 };
const mostWaiting = 64;

/** Tells a token or a key from a password, so that a stale one is not taken for a guess. */
const tokenPrefix = "grigri-token-";

export function newToken(random: Random): string {
  return tokenPrefix + random.hex(32);
}

export function isToken(secret: string): boolean {
  return secret.startsWith(tokenPrefix);
}

let last: Promise<unknown> = Promise.resolve();
let waiting = 0;

/** One at a time, so that logins leave the other threads to the disk. */
async function stretch(password: string, salt: string): Promise<string> {
  if (waiting >= mostWaiting) {
    throw new GrigriError("unavailable", "too many logins are under way", { hint: "try again in a moment" });
  }
  const run = (): Promise<string> =>
    new Promise((resolve, reject) =>
      scrypt(password.normalize("NFC"), salt, 32, cost, (error, key) =>
        error ? reject(error) : resolve(key.toString("hex")),
      ),
    );
  waiting++;
  const turn = last.then(run, run).finally(() => waiting--);
  last = turn;
  return turn;
}

export async function hashPassword(password: string, random: Random): Promise<string> {
  const { shortestPassword } = accessLimits;
  if (password.length < shortestPassword || isToken(password)) {
    const hint = `it needs ${shortestPassword} characters or more, and must not start with "${tokenPrefix}"`;
    throw new GrigriError("invalid", "the password is not acceptable", { hint });
  }
  const salt = random.hex(16);
  return `${scheme}:${salt}:${digest(await stretch(password, salt))}`;
}

export function isChosen(stored: string): boolean {
  return stored.startsWith(`${scheme}:`);
}

/** Takes as long for a user who has no such password, or does not exist. */
export async function matchesChosen(password: string, stored: string): Promise<boolean> {
  const [, salt = "", hash] = isChosen(stored) ? stored.split(":") : [];
  return matchesDigest(await stretch(password, salt), hash);
}

/** The password that bootstrap made up. */
export function matchesGenerated(password: string, stored: string): boolean {
  return stored.startsWith("sha256:") && matchesDigest(password, stored.slice("sha256:".length));
}
