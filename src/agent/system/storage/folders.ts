/** Filesystems that have no block device on this machine. */
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { flush } from "../../../host/files.ts";
import { removeTree } from "../unit-folders.ts";
import { type Attaching, fileNameOf, type Job, type Medium, refusal, waitFor } from "./medium.ts";
import { describeMount, type Mount, mountsWithin } from "./mount-table.ts";
import { type IsOurs, isMounted, mount, noteHiddenFiles, settle, unmount } from "./mounting.ts";
import { runProgram } from "./programs.ts";

const anyMount: IsOurs = () => true;

function ensureFolder(folder: string, { expectsData }: Attaching): void {
  if (existsSync(folder)) return;
  if (expectsData) {
    throw refusal(`its folder ${folder} is gone`, 'restore it, or make an empty one, then run "grigri resolved"');
  }
  mkdirSync(folder, { recursive: true });
  flush(dirname(folder));
}

/** `rootfs` on a machine that is only a folder. The charm's location would be a path on the user's own host. */
export const plainFolder: Medium = {
  async attach(job) {
    const { point, storage, handedOver } = job.record;
    ensureFolder(point, job);
    if (storage.readOnly && !handedOver) job.note("WARNING", `${storage.id} is writable: read-only needs a mount`);
    return point;
  },
  detach: async () => {},
  erase: ({ record }) => removeTree(record.point),
};

const folderOf = ({ places, record }: Job): string => join(places.data, `${fileNameOf(record)}-${record.uuid}`);
const isBindOf =
  ({ record }: Job): IsOurs =>
  ({ root }: Mount) =>
    root.includes(record.uuid);

/** `rootfs`. */
export const boundFolder: Medium = {
  async attach(job) {
    if (!isMounted(job, isBindOf(job))) {
      mkdirSync(job.places.data, { recursive: true, mode: 0o700 });
      ensureFolder(folderOf(job), job);
      await mount(job, folderOf(job), { options: ["bind"] });
    }
    return job.record.storage.location;
  },
  detach: (job, lazily) => unmount(job, isBindOf(job), lazily),
  async erase(job) {
    // What a charm mounts under the location shows here too, and may be a volume.
    const [inside] = mountsWithin(folderOf(job));
    if (inside) throw refusal(`its folder holds ${describeMount(inside)}`);
    await removeTree(folderOf(job));
  },
};

const tmpfsName = ({ record }: Job): string => `grigri-${fileNameOf(record)}`;
const isTmpfsOf =
  (job: Job): IsOurs =>
  ({ source }: Mount) =>
    source === tmpfsName(job);

/** `tmpfs`. */
export const memory: Medium = {
  async attach(job) {
    const { size, location } = job.record.storage;
    // To the kernel, a size of 0 means no limit.
    const options = [`size=${Math.max(1, size)}m`, "mode=755"];
    if (!isMounted(job, isTmpfsOf(job))) await mount(job, tmpfsName(job), { type: "tmpfs", options });
    return location;
  },
  detach: (job, lazily) => unmount(job, isTmpfsOf(job), lazily),
};

/** A volume that the cloud mounts. Only the cloud could mount it again, so only the cloud unmounts it. */
export const cloudMount: Medium = {
  async attach(job) {
    const { point, storage, handedOver } = job.record;
    if (!(await waitFor(job, `the cloud to mount it at ${point}`, () => isMounted(job, anyMount) || undefined))) {
      throw refusal(
        `the cloud has not mounted its volume at ${storage.location}`,
        'if it was unmounted by hand, restart the machine; "grigri storage" shows whether it is attached',
      );
    }
    if (!handedOver) noteHiddenFiles(job, await filesUnder(point));
    return storage.location;
  },
  async detach(job, lazily) {
    if (isMounted(job, anyMount)) await settle(job, anyMount, lazily);
  },
};

/** Looks from a mount namespace of its own. A container may forbid that, and then there is nothing to say. */
async function filesUnder(point: string): Promise<string[]> {
  const script = 'umount --no-mtab --lazy "$1" && ls -A "$1"';
  const look = runProgram(["unshare", "--mount", "--propagation=private", "sh", "-c", script, "sh", point]);
  return (await look.catch(() => "")).split("\n").filter(Boolean);
}
