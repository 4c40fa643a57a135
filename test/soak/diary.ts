/** All that a soak did and found: a line for each event in a file, and counts for the end. */
import { appendFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const signsOfBugs =
  /unexpected failure|grigri\.bug|\bat .*:\d+:\d+\)?$|\[object Object]|\b(Type|Reference|Range)Error\b/;

export class Diary {
  readonly folder = mkdtempSync(join(tmpdir(), "grigri-soak-"));
  readonly findings: string[] = [];
  readonly #counts = new Map<string, Map<string, number>>();
  readonly #reported = new Set<string>();

  write(text: string): void {
    appendFileSync(join(this.folder, "diary.txt"), `${new Date().toISOString()} ${text.trimEnd()}\n`);
  }

  count(kind: string, name: string): void {
    const counts = this.#counts.get(kind) ?? new Map();
    this.#counts.set(kind, counts.set(name, (counts.get(name) ?? 0) + 1));
  }

  found(text: string, evidence = ""): void {
    const number = this.findings.push(text);
    writeFileSync(join(this.folder, `finding-${number}.txt`), `${text}\n\n${evidence}`);
    this.write(`FINDING ${number}: ${text}`);
    console.log(`finding ${number}: ${text}`);
  }

  /** Logs are read again and again, so a line counts once. */
  searchForBugs(source: string, text: string): void {
    const lines = text.split("\n").filter((line) => signsOfBugs.test(line) && !this.#reported.has(line));
    for (const line of lines) this.#reported.add(line);
    if (lines.length > 0) this.found(`${source} shows a bug: ${lines[0].slice(0, 300)}`, text);
  }

  summary(): string {
    const lines = [...this.#counts].map(([kind, counts]) => {
      const total = [...counts.values()].reduce((sum, count) => sum + count);
      return `${kind}: ${total} (${[...counts].map(([name, count]) => `${name} ${count}`).join(", ")})`;
    });
    return [...lines, `findings: ${this.findings.length}`].join("\n");
  }
}
