/** A cloud's volume, known by its serial alone: the name that the kernel gives a disk depends on the order they came in. */
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { DeviceSource } from "./devices.ts";
import { type Job, refusal, waitFor } from "./medium.ts";
import { runProgram } from "./programs.ts";

/** All that virtio, ATA and NVMe have room for. */
const shortSerial = 20;

/** Those of udev's names that stand for the whole disk with this serial. */
export function namesOfSerial(names: readonly string[], serial: string): string[] {
  const whole = [serial, serial.replaceAll("-", "")].map((spelling) => spelling.toLowerCase()).filter(Boolean);
  const spellings = whole.flatMap((spelling) => [spelling, spelling.slice(0, shortSerial)]);
  // The bus comes first, then on most of them a model that ends in "_". NVMe may add the number of a namespace.
  const isMatch = (name: string): boolean => {
    const rest = name.replace(/^wwn-0x|^[a-z]+-/, "");
    const endings = name.startsWith("nvme-") ? [rest, rest.replace(/_\d+$/, "")] : [rest];
    return endings.some((ending) => spellings.some((spelling) => `_${ending}`.endsWith(`_${spelling}`)));
  };
  return names.filter((name) => isMatch(name.toLowerCase())).sort();
}

function serialOf({ record: { storage } }: Job): string {
  return (storage.source.provider === "volume" && storage.source.serial) || "";
}

function find(job: Job): string | undefined {
  const { disksById } = job.places;
  const names = namesOfSerial(existsSync(disksById) ? readdirSync(disksById) : [], serialOf(job));
  const paths = names.map((name) => join(disksById, name)).filter((path) => existsSync(path));
  if (new Set(paths.map((path) => realpathSync(path))).size <= 1) return paths[0];
  throw refusal(`several disks have its serial: ${paths.join(", ")}`, "detach those that are not its volume");
}

export const cloudDisk: DeviceSource = {
  find,
  async open(job) {
    const subject = `disk with serial ${serialOf(job)} in ${job.places.disksById}`;
    const disk = await waitFor(job, `a ${subject}`, () => find(job));
    if (!disk) throw refusal(`there is no ${subject}`, 'see whether the cloud has attached it, with "grigri storage"');
    const { kind, readOnly } = job.record.storage;
    if (kind === "block" && readOnly && !isReadOnly(disk)) await runProgram(["blockdev", "--setro", disk]);
    return disk;
  },
  async close(job) {
    const { kind, readOnly } = job.record.storage;
    const disk = kind === "block" && readOnly && find(job);
    if (disk) await runProgram(["blockdev", "--setrw", disk]);
  },
};

function isReadOnly(disk: string): boolean {
  return readFileSync(`/sys/class/block/${basename(realpathSync(disk))}/ro`, "utf8").trim() === "1";
}
