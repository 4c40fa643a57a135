/** Puts a filesystem at its location and takes it away again, and never touches what lies under it. */
import { existsSync, mkdirSync, readdirSync, realpathSync, rmdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { describeError } from "../../../base/errors.ts";
import { faultOfMountPoint, locationHint } from "../../../base/mount-points.ts";
import { holdersOfFolder, requireIdle } from "./holders.ts";
import { type Job, refusal } from "./medium.ts";
import { describeMount, type Mount, mountsWithin } from "./mount-table.ts";
import type { StoragePlaces } from "./places.ts";
import { runProgram } from "./programs.ts";

export type IsOurs = (mount: Mount) => boolean;

/** Where a filesystem with this location will be mounted. */
export function choosePoint(location: string, places: StoragePlaces): string {
  if (!isAbsolute(location)) throw refusal(`its location "${location}" is not an absolute path`, locationHint);
  const point = withoutLinks(resolve(location));
  const fault = faultOfMountPoint(point, withoutLinks(places.agent));
  if (fault) throw refusal(fault, locationHint);
  return point;
}

function withoutLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(withoutLinks(dirname(path)), basename(path));
}

export function isMounted({ record: { point } }: Job, isOurs: IsOurs): boolean {
  return mountsWithin(point).some((mount) => mount.point === point && isOurs(mount));
}

export async function mount(job: Job, source: string, how: { type?: string; options?: string[] }): Promise<void> {
  const { point, storage } = job.record;
  const [other] = mountsWithin(point);
  if (other) throw refusal(`it would hide ${describeMount(other)}`, "unmount that, or give the store another location");
  if (!existsSync(point)) job.update({ madePoint: true });
  mkdirSync(point, { recursive: true });
  noteHiddenFiles(job, readdirSync(point));
  const options = [...(how.options ?? []), storage.readOnly ? "ro" : "rw"].join(",");
  await runProgram([
    "mount",
    ...(how.type ? ["-t", how.type] : []),
    "-o",
    options,
    "--source",
    source,
    "--target",
    point,
  ]);
}

export function noteHiddenFiles({ record: { storage }, note }: Job, names: readonly string[]): void {
  if (names.length === 0) return;
  const shown = `${names.slice(0, 3).join(", ")}${names.length > 3 ? ", ..." : ""}`;
  note("WARNING", `${storage.id} hides the files that were in ${storage.location} (${shown}) until it is detached`);
}

export async function unmount(job: Job, isOurs: IsOurs, lazily: boolean): Promise<void> {
  const { point, madePoint } = job.record;
  if (isMounted(job, isOurs)) {
    await settle(job, isOurs, lazily);
    // Only a lazy unmount gets here with other mounts on top, which must go first.
    do await runProgram(["umount", "--no-canonicalize", ...(lazily ? ["--lazy"] : []), point]);
    while (isMounted(job, isOurs));
  }
  try {
    if (madePoint) rmdirSync(point);
  } catch {
    // It is gone already, or holds files that are not ours to delete.
  }
}

/** Sees that a mounted filesystem is idle, and that a volume has all that was written to it. */
export async function settle(job: Job, isOurs: IsOurs, lazily: boolean): Promise<void> {
  const { point, storage } = job.record;
  const findHolders = (): string[] => {
    const others = mountsWithin(point).filter((mount) => mount.point !== point || !isOurs(mount));
    return [...holdersOfFolder(point), ...others.map(describeMount)];
  };
  if (lazily) noteHolders(job, findHolders());
  else await requireIdle(storage.location, findHolders);
  if (storage.source.provider === "volume") await flushWith(job, ["sync", "--file-system", point], lazily);
}

export function noteHolders({ record, note }: Job, holders: readonly string[]): void {
  if (holders.length > 0) note("WARNING", `${record.storage.id} is detached while in use by ${holders.join(", ")}`);
}

/** After a forced removal the disk may have gone already, which must not keep its mount in place. */
export async function flushWith(job: Job, command: readonly [string, ...string[]], lazily: boolean): Promise<void> {
  try {
    await runProgram(command);
  } catch (error) {
    if (!lazily) throw error;
    job.note("WARNING", `cannot flush ${job.record.storage.id}: ${describeError(error)}`);
  }
}
