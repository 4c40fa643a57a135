/** Takes secrets out of text that is to be shown to strangers. */
import type { Credential } from "./cloud-definition.ts";
import { blankOut, hidden, spellingsOf } from "./scrub.ts";

/** A shorter value would match ordinary words, and its gaps would give it away. */
const shortestSecret = 4;

const shapes: readonly (readonly [RegExp, string])[] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, hidden],
  [/(:\/\/)[^\s/]{1,2000}@/g, `$1${hidden}@`],
  [/\b(Bearer|Basic) [\w.~+/=-]{8,}/g, `$1 ${hidden}`],
  [/((?:password|passwd|passphrase|token|secret|[_-]key)["']?(?:=|: )\s?)(?:"[^"\n]*"|'[^'\n]*'|\S+)/gi, `$1${hidden}`],
];

/** Every text in a value, however deep, and in any text that is itself JSON. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsIn);
  if (typeof value !== "string") return [];
  try {
    return /^[[{"]/.test(value) ? [value, ...textsIn(JSON.parse(value))] : [value];
  } catch {
    return [value];
  }
}

/** The password in a URL or a proxy's address, as it is written and as it is meant. */
export function passwordsIn(address: string): string[] {
  const [, password] = /^(?:\w+:\/\/)?[^\s:/@]*:([^\s/]+)@/.exec(address) ?? [];
  if (password === undefined) return [];
  try {
    return [password, decodeURIComponent(password)];
  } catch {
    return [password];
  }
}

/** Hides these secrets, and whatever has the shape of one, in each of the texts. */
export function redact(texts: readonly string[], secrets: Iterable<string>): string[] {
  const all = texts.join("\n");
  // A log has each line of a long secret apart.
  const spellings = [...new Set(secrets)]
    .filter(({ length }) => length >= shortestSecret)
    .flatMap((secret) => [...spellingsOf(secret), ...secret.split("\n").map((line) => line.trim())]);
  const present = [...new Set(spellings)].filter((each) => each.length >= shortestSecret && all.includes(each));
  return texts.map((text) => shapes.reduce((rest, [shape, by]) => rest.replace(shape, by), blankOut(text, present)));
}

/** All but the names in a cloud's credential. A MAAS key's three parts are also used apart. */
export function credentialSecrets(credential: Credential): string[] {
  return Object.entries(credential)
    .filter(([key]) => !/(name|version|auth-type)$/.test(key))
    .flatMap(([key, value]) => (key === "maas-oauth" ? [value, ...value.split(":")] : [value]));
}
