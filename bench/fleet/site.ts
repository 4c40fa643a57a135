/** A real controller, bootstrapped as a user would, whose cloud and machines are simulated in another process. */
import { execFile, fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { Connection } from "../../src/client/connection.ts";
import { ClientFiles } from "../../src/client/files.ts";
import { readCharm } from "../../src/host/charm-source.ts";
import { ControllerFolder } from "../../src/host/controller-folder.ts";
import { packageFile } from "../../src/host/installation.ts";
import { localProgram } from "../../src/host/upgrade-releases.ts";
import { kill, Sandbox } from "../../test/e2e/harness/sandbox.ts";
import { timed } from "../row.ts";
import { ask, type Counts, cloudSocket } from "./wire.ts";

const name = "fleet";
const signals = ["SIGINT", "SIGTERM"];
const run = promisify(execFile);
/** Linux reports CPU time in hundredths of a second. */
const tickMs = 10;

/**
 * The usual port may be another controller's, or become so during a restart. One of the kernel's choosing could be taken
 * by an agent that dials meanwhile, so this is below its range.
 */
async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 30_000);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    if (isFree) return port;
  }
}

export class Site {
  readonly connection: Connection;
  readonly folder: ControllerFolder;
  /** Its SHA-256. */
  charm = "";
  readonly #sandbox: Sandbox;

  private constructor(sandbox: Sandbox) {
    const record = new ClientFiles(sandbox.data).controller(name);
    if (!record) throw new Error("bootstrap recorded no controller");
    this.#sandbox = sandbox;
    this.folder = new ControllerFolder(join(sandbox.data, "local", name));
    // A slow answer is to be measured, not given up on.
    this.connection = new Connection(record, name, { times: { dialMs: 60_000, silenceMs: 60_000 } });
  }

  static async with<T>(work: (site: Site) => Promise<T>): Promise<T> {
    const sandbox = new Sandbox();
    // No machine is real, so the processes and the folder are all that there is.
    const clear = async (): Promise<void> => {
      await sandbox.killEverything();
      rmSync(sandbox.folder, { recursive: true, force: true });
    };
    const interrupt = (): void => void clear().finally(() => process.exit(1));
    for (const signal of signals) process.once(signal, interrupt);
    try {
      await sandbox.run("bootstrap", "local", name, "--config", `api-port=${await freePort()}`);
      const site = new Site(sandbox);
      await site.#simulate();
      return await work(site);
    } finally {
      await clear();
      for (const signal of signals) process.off(signal, interrupt);
    }
  }

  /** Milliseconds for the whole command, whose output is read and dropped. */
  async command(...args: string[]): Promise<number> {
    const env = { ...process.env, GRIGRI_DATA: this.#sandbox.data };
    const options = { env, maxBuffer: 2 ** 30, encoding: "buffer" } as const;
    return timed(() => run(process.execPath, [packageFile("bin/grigri"), ...args], options));
  }

  counts(): Promise<Counts> {
    return ask(join(this.folder.root, cloudSocket), "counts");
  }

  /** With `kill -9`. Resolves once every agent has noticed. */
  async killController(): Promise<void> {
    await kill([this.#process]);
    await this.until(({ connected }) => connected === 0);
  }

  async until(isReached: (counts: Counts) => boolean, patienceMs = 600_000): Promise<void> {
    const endsAt = performance.now() + patienceMs;
    for (let counts = await this.counts(); !isReached(counts); counts = await this.counts()) {
      if (performance.now() > endsAt) throw new Error(`the machines are stuck at ${JSON.stringify(counts)}`);
      await pause(100);
    }
  }

  /** The controller's resident set in megabytes: now, or at its highest. */
  memory(when: "now" | "peak"): number {
    const status = readFileSync(`/proc/${this.#process.pid}/status`, "utf8");
    return (Number((when === "now" ? /^VmRSS:\s*(\d+)/m : /^VmHWM:\s*(\d+)/m).exec(status)?.[1]) * 1024) / 1e6;
  }

  /** The controller's, in all of its threads and in the kernel. */
  cpuMs(): number {
    const fields = readFileSync(`/proc/${this.#process.pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return (Number(fields[11]) + Number(fields[12])) * tickMs;
  }

  /** Megabytes in a database, with its write-ahead log. */
  disk(database: "model.db" | "logs.db"): number {
    const { root } = this.folder;
    const files = readdirSync(root).filter((file) => file.startsWith(database));
    return files.reduce((sum, file) => sum + statSync(join(root, file)).size, 0) / 1e6;
  }

  get #process() {
    const state = this.folder.daemonState();
    if (!state) throw new Error("the controller has never run");
    return state.process;
  }

  async #simulate(): Promise<void> {
    const { folder } = this;
    await kill([this.#process]);
    const machines = join(this.#sandbox.folder, "machines.mjs");
    await run(process.execPath, [packageFile("bench/fleet/build.mjs"), localProgram(folder), machines]);
    const address = `127.0.0.1:${folder.daemonState()?.port}`;
    // Room for short-lived objects keeps the simulation from being the bottleneck.
    const child = fork(machines, [address], { cwd: folder.root, execArgv: ["--max-semi-space-size=64"] });
    await Promise.race([once(child, "message"), once(child, "exit")]);
    await this.#sandbox.run("start-controller", name);
    const { archive, sha256 } = await readCharm(packageFile("bench/charms/fleet"));
    await this.connection.uploadCharm(archive, sha256);
    this.charm = sha256;
  }
}
