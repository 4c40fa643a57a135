/**
 * Starts a program as the leader of a new session, and holds it back until its pid is on record. If the agent dies
 * before that, the program never runs, so none is ever left running unknown to the next agent.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import launcherScript from "./launcher.pl";
import type { OutputPipe } from "./output-pipes.ts";

export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Strings;
  readonly outputs: readonly [stdout: Output, stderr: Output];
  /** If this throws, the program does not run. */
  record(pid: number): void;
}

type Output = Pick<OutputPipe, "path" | "writeEnd">;

export interface Ending {
  readonly code: number;
  readonly ending: string;
}

/**
 * Forking the agent takes longer than a short hook runs, so a small Perl process forks instead. Where there is no Perl,
 * and for a program that starts beside another, a shell does the same job.
 */
export class Launcher {
  readonly #perl: string | undefined;
  #helper: Helper | undefined;
  #busy = false;

  constructor(perl: string | undefined) {
    this.#perl = perl;
  }

  async run(launch: Launch): Promise<Ending> {
    if (this.#perl === undefined || this.#busy) return runFromShell(launch);
    this.#busy = true;
    try {
      if (!this.#helper?.isUsable) this.#helper = new Helper(this.#perl);
      return await ((await this.#helper.run(launch)) ?? runFromShell(launch));
    } finally {
      this.#busy = false;
    }
  }
}

/** One process of launcher.pl. */
class Helper {
  readonly #process: ChildProcess & { stdin: Writable; stdout: Readable };
  readonly #lines: AsyncIterator<string>;

  constructor(perl: string) {
    // In a session of its own, a signal for the agent's group leaves it to see its program out.
    const how = { cwd: "/", env: {}, detached: true };
    const child = spawn(perl, ["-e", launcherScript], { ...how, stdio: ["pipe", "pipe", "ignore"] });
    // Any failure also shows as the end of its output.
    child.on("error", () => this.#dismiss()).on("exit", () => this.#dismiss());
    child.stdin.on("error", () => {});
    this.#process = child;
    this.#lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  }

  get isUsable(): boolean {
    return !this.#process.stdin.destroyed;
  }

  /** Undefined if it could not begin. */
  async run({ argv, cwd, env, outputs, record }: Launch): Promise<Ending | undefined> {
    const variables = Object.entries({ ...env, PWD: cwd }).flat();
    const fields = [cwd, ...outputs.map(({ path }) => path), `${argv.length}`, ...argv, ...variables];
    if (fields.some((field) => field.includes("\0")))
      throw new GrigriError("invalid", `cannot run ${argv[0]}: its environment holds a NUL character`);
    const request = Buffer.from(`....${fields.join("\0")}\0`);
    request.writeUInt32BE(request.length - 4);

    const pid = await this.#hear();
    if (pid === undefined) return undefined;
    try {
      record(pid);
    } catch (error) {
      this.#dismiss();
      throw error;
    }
    this.#process.stdin.write(request);
    const status = await this.#hear();
    if (status === undefined) return this.#lose(pid);
    const signal = status & 127;
    if (signal === 0) return exited(status >> 8);
    this.#dismiss();
    return killed(signal);
  }

  async #hear(): Promise<number | undefined> {
    const { done, value } = await this.#lines.next();
    return done ? undefined : Number(value);
  }

  /** Nobody is left to say how the program ends, so it must not run on beside the next. */
  #lose(pid: number): Ending {
    this.#dismiss();
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
    return { code: 128 + constants.signals.SIGKILL, ending: "the process that started it was killed" };
  }

  /** Its waiting child ends with its input. */
  #dismiss(): void {
    this.#process.stdin.destroy();
    this.#process.kill();
  }
}

const gate = 'read -r released && exec "$@" </dev/null';

async function runFromShell({ argv, cwd, env, outputs, record }: Launch): Promise<Ending> {
  const stdio = ["pipe" as const, ...outputs.map(({ writeEnd }) => writeEnd)];
  const child = spawn("/bin/sh", ["-c", gate, "sh", ...argv], { cwd, env, stdio, detached: true });
  const { pid, stdin } = child;
  // Without a pid the spawn has failed, which the child is about to report.
  if (pid !== undefined && stdin !== null) {
    // A gate that was killed is reported by its exit.
    stdin.on("error", () => {});
    try {
      record(pid);
      stdin.write("\n");
    } finally {
      stdin.end();
    }
  }
  const [status, signal] = (await once(child, "exit")) as [number, NodeJS.Signals | null];
  return signal ? killed(constants.signals[signal]) : exited(status);
}

function exited(code: number): Ending {
  return { code, ending: `exit status ${code}` };
}

function killed(signal: number): Ending {
  const [name = `signal ${signal}`] = Object.entries(constants.signals).find(([, each]) => each === signal) ?? [];
  return { code: 128 + signal, ending: `killed by ${name}` };
}
