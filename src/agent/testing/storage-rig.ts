/** Real mounts and loop devices, in a mount namespace of their own. It needs root. */
import { type ChildProcess, execFile, type PromiseWithChild, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { systemPath } from "../system/commands.ts";
import type { StoragePlaces } from "../system/storage/places.ts";

export const canUseLoops = process.getuid?.() === 0 && existsSync("/dev/loop-control");

export interface Answer {
  readonly value?: unknown;
  readonly error?: string;
  readonly hint?: string;
  readonly notes: string;
}

export class StorageRig {
  /** The kernel escapes the space. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "storage rig-")));
  readonly places: StoragePlaces;
  readonly #driver: string;
  #processes: ChildProcess[] = [];

  /** `driver` is storage-driver.ts, bundled. */
  constructor(driver: string) {
    const at = (path: string): string => join(this.folder, path);
    this.#driver = driver;
    this.places = {
      canMount: true,
      records: at("juju/storage.json"),
      agent: at("juju"),
      locations: at("juju/storage"),
      data: at("juju/data"),
      disksById: at("by-id"),
      loopLinks: at("links"),
      hostDevices: at("host/dev"),
      systemdUnits: at("units"),
    };
    for (const name of ["juju", "by-id"]) mkdirSync(at(name));
  }

  /** Ends its processes and mounts, if it has any, and starts a new namespace. */
  async boot(): Promise<void> {
    await this.#halt();
    await this.#start("unshare", "--mount", "--propagation=private", "sh", "-c", "echo; exec cat");
  }

  /** Runs shell text in the rig's folder, and resolves to its output. */
  async sh(script: string): Promise<string> {
    return (await this.#run("sh", "-ec", `cd "$0"; ${script}`, this.folder)).stdout.trim();
  }

  /** Leaves a process running after the shell text, and resolves to its id. */
  hold(script: string): Promise<number | undefined> {
    return this.#start("nsenter", ...this.#entry(), "sh", "-ec", `cd "$0"; ${script}; echo; exec cat`, this.folder);
  }

  /** `onNote` is called at the first thing that it says. */
  async call(call: string, subject: unknown, options: object = {}, onNote = (): void => {}): Promise<Answer> {
    const request = JSON.stringify({ places: this.places, call, subject, patienceMs: 0, ...options });
    const running = this.#run(process.execPath, this.#driver, request);
    running.child.stderr?.once("data", onNote);
    const { stdout, stderr } = await running;
    return { ...JSON.parse(stdout), notes: stderr };
  }

  /** Plugs in a blank disk of 32 MiB, which shell text knows as `disk` and udev as `name`. */
  plug(name: string, disk = "disk"): Promise<string> {
    const attach = `truncate -s 32M ${disk}.img; ln -s "$(losetup --find --show --partscan ${disk}.img)" ${disk}`;
    return this.sh(`${attach}; ln -s "$(readlink ${disk})" by-id/${name}`);
  }

  /** Those of the host that have a file of this rig. */
  async loopDevices(): Promise<string[]> {
    const lines = (await this.sh("losetup --list --noheadings --output NAME,BACK-FILE")).split("\n");
    return lines.filter((line) => line.includes(this.folder)).map((line) => line.split(" ")[0] ?? "");
  }

  async close(): Promise<void> {
    for (const device of await this.loopDevices()) await this.sh(`losetup --detach ${device}`);
    await this.#halt();
    rmSync(this.folder, { recursive: true });
  }

  #entry(): string[] {
    return ["--mount", `--target=${this.#processes[0]?.pid}`];
  }

  #run(...command: string[]): PromiseWithChild<{ stdout: string; stderr: string }> {
    return promisify(execFile)("nsenter", [...this.#entry(), ...command], { env: { PATH: systemPath } });
  }

  async #start(program: string, ...args: string[]): Promise<number | undefined> {
    const child = spawn(program, args, { env: { PATH: systemPath }, stdio: ["pipe", "pipe", "inherit"] });
    this.#processes.push(child);
    await once(child.stdout, "data");
    return child.pid;
  }

  async #halt(): Promise<void> {
    for (const child of this.#processes.splice(0)) if (child.kill("SIGKILL")) await once(child, "exit");
  }
}
