/** A local cloud in a scratch folder, with a stand-in for the agent, and ways to look behind the interface. */
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, vi } from "vitest";
import { bundling } from "../../scripts/bundling.mjs";
import type { Strings } from "../../src/base/records.ts";
import type { InstanceRef, InstanceSpec } from "../../src/clouds/cloud.ts";
import { removeTree, subfolders } from "../../src/clouds/local/folders.ts";
import { localSettings, openLocalCloud, probeLocal } from "../../src/clouds/local/index.ts";
import type { LocalCloud } from "../../src/clouds/local/local-cloud.ts";
import { findCgroups } from "../../src/clouds/local/namespaces/user-cgroups.ts";
import type { LocalSettings } from "../../src/clouds/local/settings.ts";
import { asRoot } from "../../src/clouds/local/user-namespace.ts";
import { hostBase } from "../../src/host/os-release.ts";
import { endProcess, type ProcessId } from "../../src/host/processes.ts";
import type { CloudUnderTest } from "./cloud-contract.ts";

const probe = await probeLocal();
export const hasNamespaces = probe.isolation === "namespaces";
if (!hasNamespaces) console.warn(`not testing namespace machines: ${probe.obstacles[0]?.message}`);
/** Only in the rootless lab. Otherwise machines lie over the host's root. */
export const image = probe.image && { path: probe.image.path, base: hostBase() };
export const isolations = hasNamespaces ? (["processes", "namespaces"] as const) : (["processes"] as const);

/** Logs each start, and runs the script `hook` from its data folder as the real agent would run a hook. */
const standInAgent = `
import { spawn } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
const root = realpathSync(process.argv[3] ?? "/");
const cwd = root + "/var/lib/juju";
console.log("agent " + process.pid + " of boot " + process.env.GRIGRI_BOOT_ID);
const env = { PATH: process.env.PATH, GRIGRI_MACHINE_ROOT: root, NODE: process.execPath };
if (existsSync(cwd + "/hook")) spawn("sh", ["hook"], { cwd, env, stdio: "inherit" });
setInterval(() => {}, 60_000);
`;

export const run = promisify(execFile);

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 90_000, interval: 25 });
}

export class LocalRig {
  /** Not under /tmp, which machines never see. */
  readonly scratch = realpathSync(mkdtempSync("/var/tmp/grigri-test-"));
  /** Awkward on purpose, and too long for a socket's address. */
  readonly folder = join(this.scratch, `a b,c:d'e$f${"-long".repeat(22)}`);
  readonly socketFolder = join(this.scratch, "sockets");
  readonly settings: Strings;
  readonly cloud: LocalCloud;
  readonly #isolation: LocalSettings["isolation"];
  readonly #names = new Set<string>();

  constructor(isolation: LocalSettings["isolation"], hide: string[] = []) {
    const agentFile = join(this.scratch, "agent.mjs");
    writeFileSync(agentFile, standInAgent);
    mkdirSync(this.socketFolder);
    this.#isolation = isolation;
    const { folder, socketFolder } = this;
    this.settings = localSettings({ folder, socketFolder, isolation, image, hide, agentFile });
    this.cloud = openLocalCloud(this.settings);
  }

  underTest(): CloudUnderTest {
    const files = this.#isolation === "namespaces" ? "upper" : "root";
    return {
      cloud: this.cloud,
      copy: async ({ mark }, name) =>
        void (await run("cp", ["-a", this.machineFolder(mark.name), this.machineFolder(name)])),
      crash: (ref) => this.crash(ref),
      damageMark: async ({ mark }) => writeFileSync(join(this.machineFolder(mark.name), "machine.json"), "{"),
      plant: async ({ mark }, path, text) => {
        const file = join(this.machineFolder(mark.name), files, path);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, text);
      },
      exists: async (name) => existsSync(this.machineFolder(name)),
      tearDown: () => this.tearDown(),
    };
  }

  spec(name: string): InstanceSpec {
    this.#names.add(name);
    const mark = { version: 1, controller: "c", model: "m", machine: name, attempt: "1", name } as const;
    return { mark, base: hostBase(), constraints: {}, seed: `seed of ${name}`, script: "" };
  }

  async create(name: string): Promise<InstanceRef> {
    const spec = this.spec(name);
    return { mark: spec.mark, id: (await this.cloud.create(spec)).id };
  }

  /** Creates and starts a machine, and waits for its agent. */
  async boot(name: string): Promise<InstanceRef> {
    const ref = await this.create(name);
    await this.cloud.start(ref);
    await this.agentStart(ref, 1);
    return ref;
  }

  /** Waits for the agent's nth start. */
  agentStart(ref: InstanceRef, nth: number): Promise<{ pid: number; boot: string }> {
    return eventually(async () => {
      const log = await this.cloud.bootLog(ref);
      const start = [...log.matchAll(/^agent (\d+) of boot (\S+)$/gm)][nth - 1];
      if (!start) throw new Error(`no start ${nth} in: ${log}`);
      return { pid: Number(start[1]), boot: `${start[2]}` };
    });
  }

  async states(): Promise<Record<string, string>> {
    return Object.fromEntries((await this.cloud.list("c")).map(({ name, state }) => [name, state]));
  }

  machineFolder(name: string): string {
    return join(this.folder, "machines", name);
  }

  /** `owner` is `run/NAME` or `network`. */
  recorded(owner: string): Record<string, ProcessId> {
    return JSON.parse(readFileSync(join(this.folder, owner, "processes.json"), "utf8"));
  }

  async crash({ mark }: InstanceRef): Promise<void> {
    const { init, supervisor } = this.recorded(`run/${mark.name}`);
    await endProcess(init ?? supervisor, "SIGKILL", 60_000);
  }

  /** The arguments with which Node makes these calls in another process. */
  async driver(name: string, calls: string[], dieAt = 0): Promise<string[]> {
    const outfile = join(this.scratch, "driver.mjs");
    const entryPoints = [fileURLToPath(new URL("local-driver.ts", import.meta.url))];
    if (!existsSync(outfile)) await build({ ...bundling, entryPoints, outfile });
    return [outfile, JSON.stringify({ settings: this.settings, spec: this.spec(name), calls, dieAt })];
  }

  /** Runs a script in a namespace machine. */
  async inside({ mark }: InstanceRef, script: string): Promise<string> {
    const { init } = this.recorded(`run/${mark.name}`);
    const env = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };
    const [program, ...args] = asRoot(["nsenter", "-t", `${init.pid}`, "-m", "-p", "-u", "-i", "-n", "-C"], init);
    return (await run(program, [...args, "sh", "-ec", script], { env })).stdout.trim();
  }

  /** The command lines of processes that name the cloud's folder or write to a log in it. */
  async processes(): Promise<string[]> {
    const { stdout } = await run("ps", ["-axww", "-o", "pid=,command="], { maxBuffer: 2 ** 26 });
    const output = (line: string): string => {
      try {
        return realpathSync(`/proc/${Number.parseInt(line, 10)}/fd/2`);
      } catch {
        return "";
      }
    };
    return stdout.split("\n").filter((line) => line.includes(this.folder) || output(line).startsWith(this.folder));
  }

  /** Deletes every machine, whoever's it is, and checks that the cloud then clears up after itself. */
  async tearDown(): Promise<void> {
    try {
      for (const name of subfolders(join(this.folder, "machines"))) this.#names.add(name);
      for (const { mark, id } of await this.cloud.list("c")) {
        if (mark) await this.cloud.remove({ mark, id }).catch(() => undefined);
      }
      await removeTree(join(this.folder, "machines"));
      await this.cloud.removeShared({ controller: "c" });
      expect(readdirSync(this.folder)).toEqual([]);
      await eventually(async () => expect(await this.processes()).toEqual([]));
      if (this.#isolation === "processes") return;
      const cgroups = [...this.#names].map((name) => findCgroups().pathOf(this.machineFolder(name)));
      expect(cgroups.filter((path) => existsSync(path))).toEqual([]);
    } finally {
      await removeTree(this.scratch);
    }
  }
}
