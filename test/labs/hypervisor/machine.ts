/** One guest: a namespace machine of the local cloud, booted as a cloud's image would be. */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { same } from "../../../src/base/records.ts";
import { removeTree } from "../../../src/clouds/local/folders.ts";
import { Cgroups } from "../../../src/clouds/local/namespaces/cgroup.ts";
import { layOutDisk } from "../../../src/clouds/local/namespaces/disk.ts";
import { type Enclosed, enclose, endEnclosed, isAlive } from "../../../src/clouds/local/namespaces/enclosure.ts";
import prepareScript from "../../../src/clouds/local/namespaces/prepare.sh";
import { bootCommands } from "./cloud-init.ts";
import type { Disk, Guest, Port } from "./guest.ts";
import imageScript from "./image.sh";
import { type Router, run } from "./router.ts";

const lastStep = /^echo "starting systemd/m;
if (!lastStep.test(prepareScript)) throw new Error("the local cloud's second stage has no place for the image's part");
const secondStage = prepareScript.replace(lastStep, (line) => imageScript + line);

export class Machine {
  readonly #folder: string;
  readonly #router: Router;
  /** The loop device of each serial. */
  readonly #disks = new Map<string, string>();
  #processes: Enclosed | undefined;
  #rules: Port["rules"] | undefined;

  constructor(folder: string, router: Router) {
    this.#folder = folder;
    this.#router = router;
  }

  /** A guest that has ended by itself boots again, which is what a reboot inside it needs. */
  async become(guest: Guest): Promise<void> {
    if (!guest.running || (this.#processes && !isAlive(this.#processes))) await this.#powerOff();
    if (!guest.running) return;
    if (!this.#processes) await this.#boot(guest);
    await this.#filter(guest.port);
    for (const serial of this.#disks.keys()) {
      if (!guest.disks.some((disk) => disk.serial === serial)) await this.#detach(serial);
    }
    for (const disk of guest.disks) if (!this.#disks.has(disk.serial)) await this.#attach(disk);
  }

  async remove(): Promise<void> {
    await this.#powerOff();
    await removeTree(this.#folder);
  }

  /** Runs a command in the guest, as from its console. */
  exec(command: readonly string[]): Promise<string> {
    return run("nsenter", ["--all", `--target=${this.#pid()}`, ...command]);
  }

  #pid(): number {
    if (!this.#processes || !isAlive(this.#processes)) throw new Error(`${this.#folder} is not running`);
    return this.#processes.init.pid;
  }

  async #boot(guest: Guest): Promise<void> {
    const folder = this.#folder;
    const cgroups = Cgroups.ofHost();
    if (!existsSync(folder)) await this.#install(guest);
    writeFileSync(join(folder, "cgroup"), cgroups.pathOf(folder));
    cgroups.create(folder, {});
    await enclose({
      name: guest.hostname,
      folder,
      cgroup: cgroups.pathOf(folder),
      socketFolder: join(folder, "empty"),
      secondStage: [secondStage, guest.hostname, randomUUID()],
      record: async (processes) => {
        this.#processes = processes;
        await this.#filter(guest.port);
        for (const [index, port] of [guest.port, ...(guest.otherPorts ?? [])].entries()) {
          await this.#router.plugIn(processes.init.pid, port, index);
        }
      },
    });
  }

  async #install({ hostname, userData }: Guest): Promise<void> {
    const files = {
      "/etc/user-data.sh": bootCommands(userData),
      "/etc/hostname": `${hostname}\n`,
      "/etc/hosts": `127.0.0.1 localhost ${hostname}\n`,
      "/etc/machine-id": `${randomUUID().replaceAll("-", "")}\n`,
      ...{ "/etc/resolv.conf": "", "/etc/fstab": "", "/etc/crypttab": "" },
    };
    mkdirSync(join(this.#folder, "empty"), { recursive: true });
    await layOutDisk(this.#folder, [dirname(this.#folder)], files);
    // A local machine is handed these. A guest must get them through its user data.
    for (const name of ["agent.mjs", "seed.json"]) writeFileSync(join(this.#folder, name), "");
  }

  async #powerOff(): Promise<void> {
    if (this.#processes) await endEnclosed(this.#processes, this.#folder, 0);
    this.#processes = this.#rules = undefined;
    for (const serial of this.#disks.keys()) await this.#detach(serial);
    await Cgroups.ofHost().remove(this.#folder);
  }

  async #filter(port: Port): Promise<void> {
    if (this.#rules !== undefined && same(this.#rules, port.rules)) return;
    await this.#router.filter(this.#pid(), port);
    this.#rules = port.rules;
  }

  #paths(serial: string, device: string): { node: string; link: string } {
    const root = `/proc/${this.#pid()}/root`;
    return { node: root + device, link: `${root}/dev/disk/by-id/virtio-${serial}` };
  }

  async #attach({ serial, bytes }: Disk): Promise<void> {
    const file = join(dirname(this.#folder), `${serial}.disk`);
    writeFileSync(file, "", { flag: "a" });
    truncateSync(file, bytes);
    const device = await run("losetup", ["--find", "--show", file]);
    this.#disks.set(serial, device);
    const { node, link } = this.#paths(serial, device);
    await run("cp", ["--archive", "--remove-destination", device, node]);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(`../../..${device}`, link);
  }

  async #detach(serial: string): Promise<void> {
    const device = this.#disks.get(serial) ?? "";
    if (this.#processes) for (const path of Object.values(this.#paths(serial, device))) rmSync(path, { force: true });
    await run("losetup", ["--detach", device]);
    this.#disks.delete(serial);
  }
}
