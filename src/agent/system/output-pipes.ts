/**
 * Carries hooks' output through named pipes. A hook gets its pipe open for reading as well as writing, so a daemon that
 * inherits it is never sent SIGPIPE, and the name lets a later agent go on draining it. A pipe is used again only once
 * nobody holds it, which keeps one hook's daemon out of another's output.
 */
import { closeSync, constants, mkdirSync, openSync, readdirSync, readSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { longestLogMessage } from "../../base/log.ts";
import { systemRandom } from "../../host/system.ts";
import { command } from "./commands.ts";

/** Reads enough to empty the largest pipe, and few enough that a daemon's flood cannot hold up the hook's end. */
const mostDrainReads = 17;
const scratch = Buffer.allocUnsafe(2 ** 16);

type LineSink = (line: string) => void;
type Tap = (chunk: Buffer) => void;

export interface OutputPipe {
  readonly path: string;
  /** Keeps the pipe from ending before the child has it. Close it once the child has ended. */
  readonly writeEnd: number;
  /** Delivers all that has been written so far. Later output still arrives. */
  drain(): void;
}

export class OutputPipes {
  readonly #folder: string;
  readonly #free: string[] = [];

  /** `inherited` gets the output of daemons that were started under an earlier agent. */
  constructor(folder: string, inherited: LineSink) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) this.#follow(join(folder, name), inherited)();
  }

  /** Makes sure that `open` can be called this many times. */
  async reserve(count: number): Promise<void> {
    if (this.#free.length >= count) return;
    const paths = Array.from({ length: count - this.#free.length }, () => join(this.#folder, systemRandom.hex(6)));
    await command("mkfifo", "-m", "600", ...paths);
    this.#free.push(...paths);
  }

  /** `tap` gets the output byte for byte, and must copy what it keeps. */
  open(sink: LineSink, tap?: Tap): OutputPipe {
    const path = this.#free.pop();
    if (path === undefined) throw new Error("no output pipe was reserved");
    const writeEnd = openSync(path, constants.O_RDWR);
    try {
      return { path, writeEnd, drain: this.#follow(path, sink, tap) };
    } catch (error) {
      closeSync(writeEnd);
      throw error;
    }
  }

  #follow(path: string, sink: LineSink, tap?: Tap): OutputPipe["drain"] {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const reader = new Socket({ fd, readable: true, writable: false });
    const lines = new LineSplitter(sink);
    const release = (): void => {
      if (reader.destroyed) return;
      reader.destroy();
      lines.endLine();
      this.#free.push(path);
    };
    const take = (chunk: Buffer): void => {
      tap?.(chunk);
      lines.push(chunk);
    };
    reader.on("data", take);
    reader.on("end", release);
    reader.on("error", () => lines.endLine());
    return () => {
      for (let reads = 0; reads < mostDrainReads && !reader.destroyed; reads++) {
        const length = readNow(fd);
        if (length === undefined) break;
        if (length === 0) release();
        else take(scratch.subarray(0, length));
      }
      lines.endLine();
    };
  }
}

/** 0 if nobody holds the pipe any more, and undefined if someone does but it is empty. */
function readNow(fd: number): number | undefined {
  try {
    return readSync(fd, scratch);
  } catch {
    return undefined;
  }
}

class LineSplitter {
  readonly #sink: LineSink;
  readonly #decoder = new StringDecoder();
  #line = "";

  constructor(sink: LineSink) {
    this.#sink = sink;
  }

  push(chunk: Buffer): void {
    const pieces = this.#decoder.write(chunk).split("\n");
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) this.endLine();
      // Once it is too long the log will cut it and say so, and the rest need not be kept.
      if (this.#line.length <= longestLogMessage) this.#line += piece;
    }
  }

  endLine(): void {
    const line = this.#line.endsWith("\r") ? this.#line.slice(0, -1) : this.#line;
    this.#line = "";
    if (line !== "") this.#sink(line);
  }
}
