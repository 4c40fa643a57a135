/** Public SSH keys, in the format of sshd's `authorized_keys`. No error quotes a line: it could be a private key. */
import { GrigriError } from "./errors.ts";

export interface PublicKey {
  /** Its options, type and data: all that comes before the comment. */
  readonly key: string;
  /** In base64. */
  readonly data: string;
  readonly comment: string;
}

export const keyLimits = { keys: 200, lineLength: 16_384 };
/** Of the host keys that an agent reports. */
export const sshFactLimits = { hostKeys: 8, keyLength: 4096 };

/** A machine's copy of a line has a longer comment. */
const longestRead = keyLimits.lineLength + 100;

const switches =
  "(?:no-)?(?:(?:agent|port|x11)-forwarding|pty|user-rc|(?:touch|verify)-required)|cert-authority|restrict";
const valued = "command|environment|expiry-time|from|permitlisten|permitopen|principals|tunnel";
const option = String.raw`(?:${switches}|(?:${valued})="(?:[^"\\]|\\.)*")`;
/** sshd passes over a line with any other option, and over a certificate. */
const keyLine = new RegExp(
  String.raw`^(?:(${option}(?:,${option})*)\s+)?((?!\S*-cert-v)(?:sk-)?(?:ssh|ecdsa)-[\w@.-]+)\s+([a-z\d+/]+={0,2})(?:\s+(.*))?$`,
  "i",
);

/** The data is a run of fields, each after its length, and the first repeats the type. */
function isWhole(type: string, data: string): boolean {
  if (data.length % 4 !== 0) return false;
  const bytes = atob(data);
  if (!bytes.startsWith(type, 4)) return false;
  let [at, fields] = [0, 0];
  for (; at + 4 <= bytes.length; fields++)
    at += 4 + [...bytes.slice(at, at + 4)].reduce((length, byte) => length * 256 + byte.charCodeAt(0), 0);
  return at === bytes.length && fields >= (type.includes("ed25519") ? 2 : 3);
}

export function readKey(line: string): PublicKey | undefined {
  if (line.length > longestRead || /(?!\t)\p{Cc}/u.test(line.trim())) return undefined;
  const [, options, type, data = "", comment = ""] = keyLine.exec(line.trim()) ?? [];
  if (!type || !isWhole(type, data)) return undefined;
  // Joined afresh, since a key from a web page may have no-break spaces.
  return { key: [options, type, data].filter(Boolean).join(" "), data, comment };
}

/** Leaves out empty lines, comments, and each key that was there already. */
export function parseKeys(text: string): PublicKey[] {
  if (text.includes("PRIVATE KEY")) {
    throw new GrigriError("invalid", "that is a private SSH key", { hint: "give the public one, from its .pub file" });
  }
  const keys = new Map<string, PublicKey>();
  const lines = text.trim().split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const key = line.length <= keyLimits.lineLength && readKey(line);
    if (!key) {
      throw new GrigriError("invalid", `${lines.length > 1 ? `line ${index + 1}` : "that"} is not a public SSH key`, {
        hint: 'give the whole line of a .pub file, in quotes, as in "ssh-ed25519 AAAAC3... me@laptop"; only sshd\'s options may come before it',
      });
    }
    if (!keys.has(key.data)) keys.set(key.data, key);
  }
  if (keys.size > keyLimits.keys) throw new GrigriError("too-large", `a model takes up to ${keyLimits.keys} SSH keys`);
  return [...keys.values()];
}

export function formatKey({ key, comment }: PublicKey): string {
  return comment ? `${key} ${comment}` : key;
}

/** One key a line, each once. */
export function mergeKeys(...texts: string[]): string {
  return parseKeys(texts.join("\n")).map(formatKey).join("\n");
}
