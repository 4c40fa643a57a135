import { taskLimits, type Values } from "../../base/tasks.ts";

/** One stream of a task's output, byte for byte up to the limit. */
export class TaskOutput {
  readonly #chunks: Buffer[] = [];
  #room: number = taskLimits.outputBytes;
  #isCut = false;

  push(chunk: Buffer): void {
    this.#isCut ||= chunk.length > this.#room;
    if (this.#room === 0) return;
    const kept = Buffer.from(chunk.subarray(0, this.#room));
    this.#chunks.push(kept);
    this.#room -= kept.length;
  }

  /** Its entries among the task's results. A daemon that holds the pipe adds nothing after this. */
  end(name: string): Values {
    const bytes = Buffer.concat(this.#chunks.splice(0));
    this.#room = 0;
    if (bytes.length === 0) return {};
    const marker = this.#isCut ? `\n[cut after ${taskLimits.outputBytes / 2 ** 20} MiB]\n` : "";
    try {
      // The cut may fall inside a character, which does not make the rest binary.
      const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes, { stream: this.#isCut });
      return { [name]: text + marker };
    } catch {
      return { [name]: Buffer.concat([bytes, Buffer.from(marker)]).toString("base64"), [`${name}-encoding`]: "base64" };
    }
  }
}
