/** `loop`: a sparse file behind a loop device. */
import {
  closeSync,
  existsSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { flush } from "../../../host/files.ts";
import type { DeviceSource } from "./devices.ts";
import { attachHostLoop, detachHostLoop, hideIfUnkept, keeperOf } from "./host-loop.ts";
import { type Attaching, fileNameOf, type Job, refusal } from "./medium.ts";
import { runProgram } from "./programs.ts";

/** Machines on one host see each other's loop devices, and may have the same paths. The UUID tells ours. */
const fileOf = ({ places, record }: Job): string => join(places.data, `${fileNameOf(record)}-${record.uuid}.img`);
const linkOf = ({ places, record }: Job): string => join(places.loopLinks, fileNameOf(record));
const sharesHost = ({ places }: Job): boolean => existsSync(places.hostDevices);

/** Asks the kernel, since a number that was ours may be another's by now. */
function find(job: Job): string | undefined {
  const isOurs = (name: string): boolean => {
    try {
      return readFileSync(`/sys/block/${name}/loop/backing_file`, "utf8").includes(basename(fileOf(job)));
    } catch {
      // It is no loop device, or a free one.
      return false;
    }
  };
  const devices = readdirSync("/sys/block").filter(isOurs);
  return devices.map((name) => `/dev/${name}`).find((device) => existsSync(device));
}

function ensureFile(job: Attaching): void {
  const file = fileOf(job);
  if (existsSync(file)) return;
  if (job.expectsData) throw refusal(`its file ${file} is gone`, 'restore it, then run "grigri resolved"');
  mkdirSync(job.places.data, { recursive: true, mode: 0o700 });
  const draft = openSync(`${file}.new`, "w", 0o600);
  try {
    ftruncateSync(draft, job.record.storage.size * 2 ** 20);
    fsyncSync(draft);
  } finally {
    closeSync(draft);
  }
  renameSync(`${file}.new`, file);
  flush(job.places.data);
}

async function unlink(job: Job): Promise<void> {
  if (sharesHost(job) && existsSync(linkOf(job))) await hideIfUnkept(readlinkSync(linkOf(job)));
  rmSync(linkOf(job), { force: true });
}

async function attach(job: Attaching): Promise<string> {
  const { hostDevices } = job.places;
  if (!existsSync(join(sharesHost(job) ? hostDevices : "/dev", "loop-control"))) {
    throw refusal(
      "this machine has no loop devices, as is usual in a container",
      'on LXD, take a filesystem from the "lxd" pool instead; the "rootfs" pool works on every machine',
    );
  }
  await unlink(job);
  ensureFile(job);
  const { kind, readOnly } = job.record.storage;
  const isReadOnly = readOnly && kind === "block";
  if (sharesHost(job)) return attachHostLoop(fileOf(job), hostDevices, isReadOnly);
  const flags = ["--find", "--show", "--nooverlap", ...(isReadOnly ? ["--read-only"] : [])];
  return (await runProgram(["losetup", ...flags, fileOf(job)])).trim();
}

export const loopFile: DeviceSource = {
  find,
  keeper: (job) => keeperOf(fileOf(job)),
  async open(job) {
    const [device, link] = [find(job) ?? (await attach(job)), linkOf(job)];
    if (!existsSync(link) || readlinkSync(link) !== device) {
      mkdirSync(job.places.loopLinks, { recursive: true });
      rmSync(link, { force: true });
      symlinkSync(device, link);
    }
    return link;
  },
  async close(job) {
    if (sharesHost(job)) await detachHostLoop(fileOf(job));
    await unlink(job);
    const device = !sharesHost(job) && find(job);
    // If it is still open, the kernel detaches it at the last close.
    if (device) await runProgram(["losetup", "--detach", device]);
  },
  async erase(job) {
    for (const file of [`${fileOf(job)}.new`, fileOf(job)]) await rm(file, { force: true });
  },
};
