/** What a hook has been told in confidence. Charms print what they read, with `set -x` or by design, and logs must not. */
import type { Strings } from "../base/records.ts";
import { passwordsIn } from "../base/redaction.ts";
import { blankOut, hidden, spellingsOf } from "../base/scrub.ts";
import type { SecretContent } from "../base/secrets.ts";

/** Hiding a shorter text would garble ordinary words and numbers, and so give it away. */
const shortest = { password: 3, other: 6, ofCredential: 8 };
const passwordKey = /pass|secret|key|token|pin|oauth/i;

/** A shell's trace shows these arguments before the tool has seen them. */
const tracedContent = /(\bsecret-(?:add|set)\s(?:.{0,8192}?\s)??\$?['"]?[a-z][a-z\d-]*(?:#base64)?=).*/;

export class Secrets {
  readonly #all = new Set<string>();
  readonly #passwords = new Set<string>();

  /** The hook's proxies may have passwords. */
  constructor(environment: Strings = {}) {
    for (const password of Object.values(environment).flatMap(passwordsIn)) this.#add(password, true);
  }

  addContent(content: SecretContent): void {
    for (const [key, encoded] of Object.entries(content)) {
      this.#add(Buffer.from(encoded, "base64").toString(), passwordKey.test(key));
      if (encoded.length >= shortest.other) this.#all.add(encoded);
    }
  }

  /** Such values as "3" and "admin" are all over any log. */
  addCredential(attributes: object): void {
    for (const [key, value] of Object.entries(attributes)) {
      if (typeof value !== "string") continue;
      if (passwordKey.test(key)) this.#add(value, true, 1);
      else if (value.length >= shortest.ofCredential) this.#add(value, false);
    }
  }

  mask(text: string): string {
    const untraced = (line: string): string => line.replace(tracedContent, `$1${hidden}`);
    return blankOut(text.replaceAll(/^\+.*/gm, untraced), this.#all);
  }

  /** For a status, in which a charm may well name a host or a user that a secret also holds. */
  maskPasswords(text: string): string {
    return blankOut(text, this.#passwords);
  }

  #add(secret: string, isPassword: boolean, shortestLine = isPassword ? shortest.password : shortest.other): void {
    // Output comes a line at a time.
    const lines = secret.split("\n").map((line) => line.trim());
    for (const spelling of lines.filter(({ length }) => length >= shortestLine).flatMap(spellingsOf)) {
      this.#all.add(spelling);
      if (isPassword && spelling.length >= shortest.other) this.#passwords.add(spelling);
    }
  }
}
