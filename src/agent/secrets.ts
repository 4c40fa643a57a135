/** What a hook has been told in confidence. Charms print what they read, with `set -x` or by design, and logs must not. */
import type { SecretContent } from "../base/secrets.ts";

const marker = "[hidden]";

/** Hiding a shorter text would garble ordinary words and numbers, and so give it away. */
const shortest = { anyKey: 6, telling: 3 };

/** A shell's trace shows these arguments before the tool has seen them. */
const tracedContent = /(\bsecret-(?:add|set)\s(?:.{0,8192}?\s)??\$?['"]?[a-z][a-z\d-]*(?:#base64)?=).*/;

export class Secrets {
  readonly #spellings = new Set<string>();
  /** Longest first, so that one which holds another goes whole. */
  #ordered: readonly string[] | undefined;

  add(secret: string, shortestLine = 1): void {
    // Output comes a line at a time, and may be quoted as JSON, YAML or a shell's trace quotes it.
    for (const line of secret.split(/\r?\n/).map((each) => each.trim())) {
      if (line.length < shortestLine) continue;
      this.#spellings.add(line).add(JSON.stringify(line).slice(1, -1));
      for (const quote of ["''", "'\\''"]) this.#spellings.add(line.replaceAll("'", quote));
    }
    this.#ordered = undefined;
  }

  addContent(content: SecretContent): void {
    for (const [key, encoded] of Object.entries(content)) {
      const least = /pass|secret|key|token|pin/.test(key) ? shortest.telling : shortest.anyKey;
      this.add(Buffer.from(encoded, "base64").toString(), least);
      this.add(encoded, shortest.anyKey);
    }
  }

  mask(text: string): string {
    this.#ordered ??= [...this.#spellings].sort((a, b) => b.length - a.length);
    const traced = text.startsWith("+") ? text.replace(tracedContent, `$1${marker}`) : text;
    return this.#ordered.reduce((masked, spelling) => masked.replaceAll(spelling, marker), traced);
  }
}
