/** The story of one run of `bootstrap`: timed as it is told, cleared of secrets, and saved if anything fails. */
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatDuration } from "../base/duration.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";
import { scrub } from "../base/scrub.ts";
import { grigriVersion } from "../base/version.ts";
import { writeDurably } from "../host/files.ts";
import type { Progress } from "../protocol/results.ts";
import type { Reporter } from "./reporter.ts";

const filesKept = 20;
/** Of each text, the end is kept. */
const longestText = 256 * 1024;
/** Hiding a shorter secret would garble ordinary words, and so give it away. Each cloud hides its own in its errors. */
const shortestSecret = 10;

export class BootstrapLog implements Reporter {
  readonly #reporter: Reporter;
  readonly #name: string;
  readonly #path: string;
  readonly #startedAt = performance.now();
  readonly #secrets: string[] = [];
  readonly #lines: string[] = [];
  readonly #stages: { name: string; startedAt: number }[] = [];
  readonly #texts = new Map<string, string>();

  /** The file is outside the controller's folder, which a clean-up deletes. */
  constructor(reporter: Reporter, dataFolder: string, name: string) {
    const stamp = new Date().toISOString().replaceAll(/[-:.]/g, "");
    this.#reporter = reporter;
    this.#name = name;
    this.#path = join(dataFolder, "evidence", `${stamp}-${name}.txt`);
  }

  /** A MAAS key has three parts, which are sent, and echoed, apart. */
  hide(...secrets: readonly string[]): void {
    const pieces = secrets.flatMap((secret) => [secret, ...secret.split(":")]);
    this.#secrets.push(...pieces.filter(({ length }) => length >= shortestSecret));
  }

  /** A copy of a text, or of JSON data, that is fit to be shown. */
  cleaned<T>(data: T): T {
    return JSON.parse(
      JSON.stringify(data, (_, value) => (typeof value === "string" ? scrub(value, this.#secrets) : value)),
    );
  }

  /** Ends the stage before. */
  stage(name: string, text: string): void {
    this.#stages.push({ name, startedAt: performance.now() });
    this.step(text);
  }

  step(text: string): void {
    this.#reporter.step(this.#add(text));
  }

  warn(text: string): void {
    this.#add(`WARNING ${text}`);
    this.#reporter.warn(this.cleaned(text));
  }

  progress(progress: Progress): void {
    this.#reporter.progress(this.cleaned(progress));
  }

  summarize(): void {
    const times = this.#stages.map(({ name, startedAt }, index) => {
      const endedAt = this.#stages[index + 1]?.startedAt ?? performance.now();
      return `${name} ${formatDuration(endedAt - startedAt)}`;
    });
    this.step(`Done: ${times.join(", ")}`);
    if (this.#texts.size > 0) this.#conclude();
  }

  /** Adds to the file at once. */
  keep(subject: string, evidence: Strings): void {
    for (const [title, text] of Object.entries(evidence))
      this.#texts.set(`${subject}: ${title}`, this.cleaned(text).trimEnd().slice(-longestText) || "(empty)");
    this.#save();
  }

  /** Saves everything, and only then tells the diagnosis. Returns the error to reject with. */
  fail(cause: GrigriError): GrigriError {
    this.progress({ unmet: [], total: 0 });
    const error = Object.assign(GrigriError.fromJSON(this.cleaned(cause.toJSON())), { cause });
    this.#conclude(error);
    return error;
  }

  #add(text: string): string {
    const seconds = Math.floor((performance.now() - this.#startedAt) / 1000);
    const line = `[${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}] ${this.cleaned(text)}`;
    this.#lines.push(line);
    return line;
  }

  #conclude(error?: GrigriError): void {
    const isSaved = this.#save(error);
    if (error) this.#reporter.failure?.(error);
    if (isSaved) this.#reporter.warn(`the evidence of the failure is in ${this.#path}`);
  }

  #save(error?: GrigriError): boolean {
    const diagnosis = [
      error && `${error.message} (${error.code})`,
      error?.detail,
      error?.hint && `hint: ${error.hint}`,
    ];
    const told = { diagnosis: diagnosis.filter(Boolean).join("\n"), progress: this.#lines.join("\n") };
    const sections = [...Object.entries(told), ...this.#texts].filter(([, text]) => text);
    const heading = `grigri ${grigriVersion}: the bootstrap of controller "${this.#name}" (evidence, format 1)\n`;
    const content = [heading, ...sections.map(([title, text]) => `== ${title}\n${text}\n`)].join("\n");
    const folder = dirname(this.#path);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // It is read in a terminal, and a machine chose much of it.
      writeDurably(this.#path, content.replaceAll(/\p{Cc}\[[\d;?]*[A-Za-z]|[^\P{Cc}\n\t]/gu, ""));
      const ours = readdirSync(folder).filter((file) => /^\d{8}T\d{9}Z-.*\.txt$/.test(file));
      for (const old of ours.sort().slice(0, -filesKept)) rmSync(join(folder, old), { force: true });
      return true;
    } catch (cause) {
      this.#reporter.warn(`the evidence is not saved: ${describeError(cause)}`);
      return false;
    }
  }
}
