/** Machines that are a set of namespaces over an overlay of the host's root or of an image, with systemd as PID 1. */
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { GrigriError } from "../../../base/errors.ts";
import type { Publication } from "../../../base/port-range.ts";
import { writeDurably } from "../../../host/files.ts";
import { packageFile } from "../../../host/installation.ts";
import { hostBase } from "../../../host/os-release.ts";
import type { ProcessId } from "../../../host/processes.ts";
import { type Machine, type MachineRecord, type Place, placesInUse, withSharedLock } from "../inventory.ts";
import { type Isolation, type Port, shutdownGraceMs } from "../isolation.ts";
import { RunFile } from "../run-file.ts";
import type { LocalSettings } from "../settings.ts";
import { isRootless } from "../user-namespace.ts";
import { Cgroups, removeCgroup } from "./cgroup.ts";
import { identityFiles, layOutDisk } from "./disk.ts";
import { type Enclosed, enclose, endEnclosed, isAlive } from "./enclosure.ts";
import { entranceTo } from "./entrance.ts";
import { ImageFiles } from "./image.ts";
import { freeAddress, Network } from "./network.ts";
import prepareScript from "./prepare.sh";
import { Relays } from "./relays.ts";
import { findCgroups } from "./user-cgroups.ts";

interface Run extends Enclosed {
  /** The hub that it was plugged into. */
  readonly hub: ProcessId;
  readonly halting?: true;
}

const runOf = (place: Place): RunFile<Run> => new RunFile(place.runFolder, "processes");
/** Only an ordinary user's machine has one: root's cgroup is always in the same place. */
const cgroupOf = (place: Place): RunFile<{ path: string }> => new RunFile(place.runFolder, "cgroup");

export class NamespaceMachines implements Isolation {
  readonly isolated = true;
  readonly #settings: LocalSettings;
  readonly #network: Network;
  readonly #image: ImageFiles | undefined;

  constructor(settings: LocalSettings) {
    this.#settings = settings;
    this.#network = new Network(settings.folder);
    this.#image = settings.image && new ImageFiles(settings.folder, settings.image.path);
  }

  base(): string {
    return this.#settings.image?.base ?? hostBase();
  }

  limits(): string[] {
    try {
      return findCgroups().limits();
    } catch {
      // A boot says what is wrong, and a teardown must not be held up by it.
      return [];
    }
  }

  chooseAddress(taken: ReadonlySet<string>): string {
    return freeAddress(taken);
  }

  async build(folder: string, record: MachineRecord, seed: string): Promise<void> {
    const { hide, folder: cloudFolder, socketFolder } = this.#settings;
    await this.#image?.ensure();
    const image = this.#image?.root;
    await layOutDisk(folder, [...hide, cloudFolder, socketFolder], identityFiles(record, image), image);
    writeDurably(join(folder, "seed.json"), seed);
  }

  isUp(place: Place): boolean {
    const run = liveRun(place);
    return run !== undefined && this.#network.serves(run.hub);
  }

  async boot(machine: Machine): Promise<void> {
    const connect = (processes: Enclosed, pluggedInto?: ProcessId): Promise<void> =>
      withSharedLock(this.#settings.folder, async () => {
        const hub = await this.#network.connect(machine, processes.init, pluggedInto);
        runOf(machine).write({ ...processes, hub });
      });
    // A machine that has only lost its network gets it back without a restart.
    const run = liveRun(machine);
    if (run) return connect(run, run.hub);

    await this.halt(machine, shutdownGraceMs);
    copyFileSync(this.#settings.agentFile ?? packageFile("dist/agent.mjs"), join(machine.folder, "agent.mjs"));
    // This folder is what leads a sweep to the cgroup, so it comes first.
    mkdirSync(machine.runFolder, { recursive: true });
    const cgroups = findCgroups();
    const cgroup = cgroups.pathOf(machine.folder);
    if (isRootless()) cgroupOf(machine).write({ path: cgroup });
    try {
      await enclose({
        name: machine.name,
        folder: machine.folder,
        image: this.#image?.root,
        peer: isRootless() ? await this.#hub() : undefined,
        cgroup,
        socketFolder: this.#settings.socketFolder,
        secondStage: [prepareScript, machine.name, randomUUID()],
        async record(processes) {
          await cgroups.create(machine.folder, machine.record, processes.init.pid);
          await connect(processes);
        },
      });
    } catch (error) {
      await this.halt(machine, 0);
      throw error;
    }
  }

  async halt(place: Place, graceMs: number): Promise<void> {
    if (!existsSync(place.runFolder)) return;
    const file = runOf(place);
    const run = file.read();
    if (run) {
      file.write({ ...run, halting: true });
      await endEnclosed(run, place.name, graceMs);
    }
    await new Relays(this.#settings.folder, place).halt();
    await removeCgroup(cgroupOf(place).read()?.path ?? Cgroups.ofHost().pathOf(place.folder));
    file.delete();
  }

  async publish(machine: Machine, ports: readonly Port[], previous: readonly Publication[]): Promise<Publication[]> {
    const relays = new Relays(this.#settings.folder, machine);
    const run = liveRun(machine);
    // Closing comes first, and works even on a machine that is down.
    await relays.keepOnly(ports);
    if (ports.length === 0) return [];
    if (!run) throw new GrigriError("unavailable", `cannot publish the ports of ${machine.name}: it is not running`);
    return relays.open(ports, previous, { init: run.init, address: machine.record.address });
  }

  /** The overlay's upper layer, which is there even while the machine is down, and has none of the host's files. */
  filesOf(place: Place): string {
    return join(place.folder, "upper");
  }

  entrance(place: Place, user: string | undefined): string[] {
    const run = liveRun(place);
    if (!run) throw new GrigriError("unavailable", `cannot enter ${place.name}: it is not running`);
    return entranceTo(run.init, user);
  }

  haltShared(): Promise<void> {
    return this.#network.halt();
  }

  async removeShared(): Promise<void> {
    await this.#image?.remove();
  }

  #hub(): Promise<ProcessId> {
    const { folder } = this.#settings;
    const anyMachine = (): ProcessId | undefined => placesInUse(folder).map(liveRun).find(Boolean)?.init;
    return withSharedLock(folder, async () => (await this.#network.ensureHub(anyMachine)).hub);
  }
}

function liveRun(place: Place): Run | undefined {
  const run = runOf(place).read();
  return run && !run.halting && isAlive(run) ? run : undefined;
}
