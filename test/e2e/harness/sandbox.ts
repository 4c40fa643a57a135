/** A data folder of its own, and bin/grigri pointed at it. Knows nothing of the test runner or of any one cloud. */
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packageFile } from "../../../src/host/installation.ts";
import { endProcess, type ProcessId } from "../../../src/host/processes.ts";
import { Census } from "./census.ts";
import { patienceMs, until } from "./until.ts";

export interface Result {
  /** Null if it was killed. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export class Sandbox {
  /** For a test's own files too. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "grigri-e2e-")));
  readonly data = join(this.folder, "data");
  readonly census = new Census(this.folder);
  protected readonly commandMs: number = patienceMs;
  readonly #env: NodeJS.ProcessEnv;

  constructor(env: NodeJS.ProcessEnv = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(JUJU_|GRIGRI_(MODEL|CONTROLLER)$)/.test(name));
    this.#env = {
      ...Object.fromEntries(inherited),
      NODE_EXTRA_CA_CERTS: undefined,
      CHARMHUB_URL: "none",
      ...env,
      GRIGRI_DATA: this.data,
    };
  }

  /** Runs a script of the checkout with no terminal, and resolves however it ends. */
  node(script: string, args: readonly string[], input = "", killAfterMs = this.commandMs): Promise<Result> {
    const options = { cwd: packageFile("."), env: this.#env, timeout: killAfterMs, killSignal: "SIGKILL" } as const;
    const child = spawn(process.execPath, [script, ...args], options);
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (chunk: string) => {
        output[stream] += chunk;
      });
    }
    // A command that asks nothing may end before its input is written.
    child.stdin.on("error", () => undefined).end(input);
    return new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
    });
  }

  attempt(args: readonly string[], input?: string, killAfterMs?: number): Promise<Result> {
    return this.node("bin/grigri", args, input, killAfterMs);
  }

  /** Rejects unless the command succeeds. */
  async run(...args: string[]): Promise<Result> {
    const result = await this.attempt(args);
    if (result.status !== 0) throw new Error(`grigri ${args.join(" ")} ended with ${result.status}:\n${result.stderr}`);
    return result;
  }

  async json<T>(...args: string[]): Promise<T> {
    return JSON.parse((await this.run(...args, "--format", "json")).stdout);
  }

  /** Returns the file's path. */
  write(name: string, text: string): string {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  async killController(): Promise<void> {
    const daemons = this.census.processes().filter(({ argv }) => argv[1]?.endsWith("/controller.mjs"));
    if (daemons.length === 0) throw new Error("no controller is running");
    await kill(daemons);
  }

  /** What a power cut does to processes. All are frozen first, so that none sees another die. */
  async killEverything(): Promise<void> {
    await until("every process to end", async () => {
      const found = this.census.processes();
      await Promise.all(found.map((each) => endProcess(each, "SIGSTOP", 0)));
      await kill(found);
      return found.length === 0;
    });
  }

  /** Destroys every controller, and rejects if that fails or leaves anything on the host. */
  async close(): Promise<void> {
    try {
      this.census.processes();
      const { controllers } = await this.json<{ controllers?: object }>("controllers");
      for (const name of Object.keys(controllers ?? {})) {
        await this.run("destroy-controller", name, "--destroy-all-models", "--no-prompt", "--model-timeout", "20s");
      }
      const local = join(this.data, "local");
      const folders = existsSync(local) ? readdirSync(local).map((name) => `folder ${join(local, name)}`) : [];
      const left = [...this.census.leftovers(), ...folders];
      if (left.length > 0) throw new Error(`left behind:\n${left.join("\n")}`);
    } finally {
      await this.killEverything();
      rmSync(this.folder, { recursive: true, force: true });
    }
  }
}

export async function kill(processes: readonly ProcessId[]): Promise<void> {
  const ended = await Promise.all(processes.map((each) => endProcess(each, "SIGKILL", patienceMs)));
  if (ended.includes(false)) throw new Error("a process survived SIGKILL");
}
