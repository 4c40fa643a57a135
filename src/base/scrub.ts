/** Clouds quote requests in their errors, machines print their user data as they boot, and charms log what they read. */
import { unicodeEscape } from "./text.ts";

export const hidden = "[hidden]";
/** The last line's end may have been cut off with the rest of a log. */
const privateKey = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(-----END [A-Z ]*PRIVATE KEY-----)?/g;
/** User data and tokens are base64, on one line or folded. No id is as long. */
const base64 = /(?:^[A-Za-z0-9+/]{60,}\r?\n){2,}[A-Za-z0-9+/=]*|[A-Za-z0-9+/=]{80,}/gm;
/** It may hold an @ itself, and on the web a user with none is a token. A hint spells out a URL's form with PASSWORD. */
const urlPassword = /(:\/\/[^\s/:]{0,100}:)(?!PASSWORD@)[^\s/]{1,2000}(?=@)|(https?:\/\/)[\w%.~-]{1,2000}(?=@)/g;
/** The base64 of a shorter secret would be found in any other. */
const shortestEncoded = 4;

/** Hides these secrets, private keys, long runs of base64, and the passwords in URLs. */
export function scrub(text: string, secrets: readonly string[] = []): string {
  const known = blankOut(text, secrets.flatMap(spellingsOf));
  return hideUrlPasswords(known.replaceAll(privateKey, hidden).replaceAll(base64, hidden));
}

export function hideUrlPasswords(text: string): string {
  return text.replaceAll(urlPassword, `$1$2${hidden}`);
}

/** The ways in which a program is likely to print it: in JSON, YAML, Python, a shell's trace, a URL or base64. */
export function spellingsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const python = secret.replaceAll("\\", "\\\\");
  const bytes = new TextEncoder().encode(secret);
  const encoded = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")).replace(/=+$/, "");
  const spellings = new Set([
    ...[secret, json, json.replaceAll(/[^ -~]/g, unicodeEscape), python, python.replaceAll("'", "\\'")],
    ...["''", "'\\''"].map((quote) => secret.replaceAll("'", quote)),
    encodeURIComponent(new TextDecoder().decode(bytes)),
    secret.length >= shortestEncoded ? encoded : "",
  ]);
  return [...spellings].filter(Boolean);
}

/** All places are found first, since hiding one secret could break up another that overlaps it. None may be empty. */
export function blankOut(text: string, secrets: Iterable<string>): string {
  let covered: Uint8Array | undefined;
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      covered ??= new Uint8Array(text.length + 1);
      covered.fill(1, at, at + secret.length);
    }
  }
  if (!covered) return text;
  let [shown, from] = ["", 0];
  for (let at = covered.indexOf(1); at >= 0; at = covered.indexOf(1, from)) {
    shown += text.slice(from, at) + hidden;
    from = covered.indexOf(0, at);
  }
  return shown + text.slice(from);
}
