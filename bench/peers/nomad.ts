/**
 * `nomad agent -dev`, shut in. By default it probes cloud metadata addresses, Consul and the Docker socket, so it and
 * its command line run only as `nobody`, with loopback as their one network and an empty /run.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { readIfPresent } from "../../src/host/files.ts";
import { packageFile } from "../../src/host/installation.ts";
import { until } from "../../test/e2e/harness/until.ts";
import { findProgram, type Place, timeCommand } from "./programs.ts";

const nobody = 65534;
const unprivileged = ["setpriv", `--reuid=${nobody}`, `--regid=${nobody}`, "--clear-groups", "--no-new-privs"];
/** The first process of its namespaces. It ends with its input, and the kernel then kills all that is inside. */
const keeper = "ip link set lo up && mount --no-mtab -t tmpfs tmpfs /run && echo ready && read -r over";
const startMs = 60_000;

const program = findProgram("nomad", "GRIGRI_BENCH_NOMAD");

export function nomadNeeds(): string | undefined {
  if (program === undefined) return "nomad, on PATH or in GRIGRI_BENCH_NOMAD";
  if (process.getuid?.() !== 0) return "root, to shut Nomad in";
  return ["unshare", "nsenter", "setpriv", "ip"].find((name) => !findProgram(name));
}

interface Allocation {
  readonly ClientStatus: string;
  /** In nanoseconds, by the server's clock, which is ours. */
  readonly ModifyTime: number;
}

export class Nomad {
  readonly #folder = mkdtempSync(join(tmpdir(), "grigri-nomad-"));
  readonly #keeper: ChildProcess;
  readonly #place: Required<Place>;
  #agent: ChildProcess | undefined;
  /** From the agent's start until its node could take work. */
  readyMs = Number.NaN;

  private constructor() {
    const cwd = this.#folder;
    chownSync(cwd, nobody, nobody);
    copyFileSync(packageFile("bench/peers/nomad.hcl"), join(cwd, "nomad.hcl"));
    const env = { PATH: process.env.PATH, HOME: cwd, TMPDIR: cwd, CHECKPOINT_DISABLE: "1" };
    const apart = ["--net", "--mount", "--pid", "--kill-child", "--mount-proc"];
    this.#keeper = spawn("unshare", [...apart, "bash", "--norc", "-c", keeper], { env, stdio: ["pipe", "pipe", 2] });
    const spaces = `/proc/${this.#keeper.pid}/ns`;
    const within = [`--net=${spaces}/net`, `--mount=${spaces}/mnt`, `--pid=${spaces}/pid_for_children`];
    this.#place = { env, cwd, enter: ["nsenter", ...within, ...unprivileged, "env", "-C", cwd] };
  }

  /** Gives `work` a dev agent that is ready, and leaves nothing of it. */
  static async with<T>(work: (nomad: Nomad) => Promise<T>): Promise<T> {
    const nomad = new Nomad();
    const ended = once(nomad.#keeper, "close");
    try {
      // Nothing enters before the keeper has shut the doors.
      await says(nomad.#keeper, "ready");
      await nomad.#start();
      return await work(nomad);
    } finally {
      nomad.#keeper.stdin?.destroy();
      await ended;
      rmSync(nomad.#folder, { recursive: true, force: true });
    }
  }

  /** The agent's, and not those of its tasks' helpers. */
  get pid(): number {
    const parent = this.#agent?.pid;
    return Number(readFileSync(`/proc/${parent}/task/${parent}/children`, "utf8"));
  }

  run(...args: string[]): ReturnType<typeof timeCommand> {
    return timeCommand([`${program}`, ...args], this.#place);
  }

  /** Submits a job of sleeping tasks. Resolves to the milliseconds until the server had them all as running. */
  async runSleepers(name: string, count: number): Promise<number> {
    const started = join(this.#folder, `${name}.started`);
    const task = {
      Name: "sleep",
      Driver: "raw_exec",
      Config: { command: "/bin/sh", args: ["-c", 'echo >>"$0"; exec sleep 3600', started] },
      Resources: { CPU: 20, MemoryMB: 16 },
      LogConfig: { MaxFiles: 1, MaxFileSizeMB: 1 },
    };
    // With no rolling deployment, all are placed at once, and none waits to be called healthy.
    const group = {
      Name: name,
      Count: count,
      Update: { MaxParallel: 0 },
      EphemeralDisk: { SizeMB: 10 },
      Tasks: [task],
    };
    writeFileSync(join(this.#folder, "job.json"), JSON.stringify({ Job: { ID: name, TaskGroups: [group] } }));
    const submittedAt = Date.now();
    await this.run("job", "run", "-detach", "-json", "job.json");
    // Asking Nomad costs it time, so it is not asked while it is at work.
    await until(`${count} tasks to start`, () => readIfPresent(started)?.length === count);
    return until(`${count} tasks to be running`, async () => {
      await pause(500);
      const all: Allocation[] = JSON.parse((await this.run("operator", "api", `/v1/job/${name}/allocations`)).stdout);
      const times = all.filter((each) => each.ClientStatus === "running").map((each) => each.ModifyTime / 1e6);
      return times.length === count ? Math.max(...times) - submittedAt : undefined;
    });
  }

  async #start(): Promise<void> {
    const { enter, env } = this.#place;
    const [first = "", ...args] = [...enter, `${program}`, "agent", "-dev", "-config=nomad.hcl"];
    const startedAt = performance.now();
    this.#agent = spawn(first, args, { env, stdio: ["ignore", "pipe", 2] });
    await says(this.#agent, "node registration complete");
    this.readyMs = performance.now() - startedAt;
  }
}

/** Waits for a line of the child's output, and goes on draining it. */
function says(child: ChildProcess, words: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const heard: string[] = [];
    const fail = (): void => reject(new Error(`Nomad's start never came to "${words}":\n${heard.join("\n")}`));
    setTimeout(fail, startMs).unref();
    child.on("error", reject).on("close", fail);
    if (!child.stdout) return;
    createInterface(child.stdout).on("line", (line) => {
      if (heard.push(line) > 20) heard.shift();
      if (line.includes(words)) resolve();
    });
  });
}
