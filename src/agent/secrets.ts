/** What a hook has been told in confidence. Charms print what they read, with `set -x` or by design, and logs must not. */

const marker = "[hidden]";

export class Secrets {
  /** Longest first, so that one which holds another goes whole. */
  #spellings: readonly string[] = [];

  add(secret: string): void {
    // Output comes a line at a time, and may be quoted as JSON, YAML or a shell's trace quotes it.
    const spellings = secret
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter(Boolean)
      .flatMap((line) => [
        line,
        JSON.stringify(line).slice(1, -1),
        ...["''", "'\\''"].map((quote) => line.replaceAll("'", quote)),
      ]);
    this.#spellings = [...new Set([...this.#spellings, ...spellings])].sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    return this.#spellings.reduce((masked, spelling) => masked.replaceAll(spelling, marker), text);
  }
}
