/** Machines that are a folder and some plain processes, for hosts where namespaces are not to be had. */
import { randomUUID } from "node:crypto";
import { copyFileSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { GrigriError } from "../../../base/errors.ts";
import type { Publication } from "../../../base/port-range.ts";
import type { Strings } from "../../../base/records.ts";
import { writeDurably } from "../../../host/files.ts";
import { packageFile } from "../../../host/installation.ts";
import { hostBase } from "../../../host/os-release.ts";
import { isRunning, type ProcessId } from "../../../host/processes.ts";
import { freshEnvironment, hasProgram, systemPath } from "../host.ts";
import type { Machine, MachineRecord, Place } from "../inventory.ts";
import { type Isolation, type Port, shutdownGraceMs } from "../isolation.ts";
import { launch } from "../launch.ts";
import { RunFile, writeScript } from "../run-file.ts";
import type { LocalSettings } from "../settings.ts";
import { endMembers } from "./members.ts";
import supervisorScript from "./supervisor.pl";

interface Run {
  readonly supervisor: ProcessId;
  /** Without links, as the agent gives it to hooks. */
  readonly root: string;
  readonly halting?: true;
}

const loopback = "127.0.0.1";
/** Linux's number for prctl(2). */
const prctlSyscall: Partial<Record<string, number>> = { x64: 157, arm64: 167, riscv64: 167, ppc64: 171, s390x: 172 };

const runOf = (place: Place): RunFile<Run> => new RunFile(place.runFolder, "processes");
const rootOf = (folder: string): string => join(folder, "root");

export class ProcessMachines implements Isolation {
  readonly isolated = false;
  readonly #settings: LocalSettings;

  constructor(settings: LocalSettings) {
    this.#settings = settings;
  }

  base(): string {
    return hostBase();
  }

  limits(): string[] {
    return [];
  }

  chooseAddress(): string {
    return loopback;
  }

  async build(folder: string, _record: MachineRecord, seed: string): Promise<void> {
    const dataFolder = join(rootOf(folder), "var/lib/juju");
    mkdirSync(dataFolder, { recursive: true });
    symlinkSync(this.#settings.socketFolder, join(dataFolder, "controller"));
    writeDurably(join(dataFolder, "seed.json"), seed);
  }

  isUp(place: Place): boolean {
    const run = runOf(place).read();
    return run !== undefined && !run.halting && isRunning(run.supervisor);
  }

  async boot(machine: Machine): Promise<void> {
    // A killed supervisor leaves its agent and the daemons running.
    await this.halt(machine, shutdownGraceMs);
    const root = realpathSync(rootOf(machine.folder));
    const script = writeScript(machine.runFolder, "supervisor.pl", supervisorScript);
    const agent = join(machine.runFolder, "agent.mjs");
    copyFileSync(this.#settings.agentFile ?? packageFile("dist/agent.mjs"), agent);
    const prctl = (process.platform === "linux" && prctlSyscall[process.arch]) || 0;
    await launch({
      what: machine.name,
      command: ["perl", script, `${prctl}`, process.execPath, agent, "--root", root],
      env: { ...userEnvironment(), PERL_BADLANG: "0", GRIGRI_MACHINE_ROOT: root, GRIGRI_BOOT_ID: randomUUID() },
      log: machine.log,
      record: (supervisor) => runOf(machine).write({ supervisor, root }),
    });
  }

  async halt(place: Place, graceMs: number): Promise<void> {
    const file = runOf(place);
    const run = file.read();
    if (!run) return;
    file.write({ ...run, halting: true });
    await endMembers(run.root, run.supervisor, graceMs);
    file.delete();
  }

  /** The ports are on the host's loopback already. */
  async publish(_machine: Machine, ports: readonly Port[]): Promise<Publication[]> {
    return ports.map(({ protocol, port }) => ({ protocol, port, address: `${loopback}:${port}` }));
  }

  filesOf(place: Place): string {
    return rootOf(place.folder);
  }

  /** The machine's folder stands in for a home, and the user for `ubuntu`. */
  entrance(place: Place, user: string | undefined): string[] {
    const own = userEnvironment();
    if (user !== undefined && user !== "ubuntu" && user !== userInfo().username) {
      throw new GrigriError(
        "unsupported",
        `cannot enter ${place.name} as ${user}: a process machine runs only as you`,
        {
          hint: "leave the user out",
        },
      );
    }
    const root = realpathSync(rootOf(place.folder));
    const PATH = `${join(root, "usr/bin")}:${own.PATH ?? systemPath}`;
    const SHELL = hasProgram("bash", "/bin") ? "/bin/bash" : "/bin/sh";
    const variables = { ...own, PATH, SHELL, HOME: root, GRIGRI_MACHINE_ROOT: root };
    return [...freshEnvironment(variables), "sh", "-c", 'cd && exec "$@"', "sh"];
  }

  /** These machines share nothing but the host. */
  async haltShared(): Promise<void> {}

  async removeShared(): Promise<void> {}
}

/** Enough to find the user's programs, and none of the secrets that a shell tends to hold. */
function userEnvironment(): Strings {
  const names = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR"];
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}
