/** Keeps the batches that the controller has not acknowledged, so that the next agent can send them. */
import type { AgentParams } from "../protocol/agent.ts";

export type LogBatch = AgentParams<"log">;

/** Lines of text that survive the agent's death, though perhaps not a power cut. No method throws. */
export interface SpoolFile {
  read(): string[];
  append(line: string): void;
  replace(lines: readonly string[]): void;
}

/** `running` comes when an agent starts, and `stopped` after its last batch. */
type Line = Readonly<{ version: 1 } & ({ batch: LogBatch } | { state: "running" | "stopped" })>;

/** Characters of acknowledged batches that may stay in the file. Sending one again does no harm. */
const mostSpent = 256 * 2 ** 10;

const stateLine = (state: "running" | "stopped"): string => JSON.stringify({ version: 1, state } satisfies Line);
const batchLine = (batch: LogBatch): string => JSON.stringify({ version: 1, batch } satisfies Line);

export class LogSpool {
  readonly #file: SpoolFile;
  readonly #held = new Map<LogBatch, string>();
  #spent = 0;

  constructor(file: SpoolFile) {
    this.#file = file;
  }

  /** Takes over what the last agent left, which stays held. It is `whole` if that agent lived to write it all. */
  open(): { batches: LogBatch[]; whole: boolean } {
    const texts = this.#file.read();
    const lines = texts.map(parse);
    for (const line of lines) if (line && "batch" in line) this.#held.set(line.batch, batchLine(line.batch));
    this.#rewrite();
    const whole = texts.length === 0 || (texts.at(-1) === stateLine("stopped") && !lines.includes(undefined));
    return { batches: [...this.#held.keys()], whole };
  }

  hold(batch: LogBatch): void {
    const line = batchLine(batch);
    this.#held.set(batch, line);
    this.#file.append(line);
  }

  release(batch: LogBatch): void {
    this.#spent += this.#held.get(batch)?.length ?? 0;
    this.#held.delete(batch);
    if (this.#spent > mostSpent) this.#rewrite();
  }

  close(): void {
    this.#rewrite();
    this.#file.append(stateLine("stopped"));
  }

  #rewrite(): void {
    this.#spent = 0;
    this.#file.replace([stateLine("running"), ...this.#held.values()]);
  }
}

/** Undefined for a line that was cut short, or is of another version. */
function parse(text: string): Line | undefined {
  try {
    const line = JSON.parse(text);
    return line.version === 1 && (line.state || Array.isArray(line.batch.entries)) ? line : undefined;
  } catch {
    return undefined;
  }
}
