/** Decides whether a disk may be formatted. Whatever is in doubt counts as data. */
import { type FileHandle, open } from "node:fs/promises";
import type { Strings } from "../../../base/records.ts";
import { type Job, refusal } from "./medium.ts";
import { runProgram } from "./programs.ts";

/** Every known label, table and header lies within this much of one end of its disk. */
const edgeBytes = 4 * 2 ** 20;
const blkidFoundNothing = 2;
/** In ext4's superblock. */
const lastMountTime = { offset: 1024 + 44, length: 4 };

/** Resolves to the type of the filesystem that the device then holds. */
export async function ensureFilesystem(job: Job, device: string, expectsData: boolean): Promise<string> {
  const found = await probe(device);
  const { formatting, uuid, storage } = job.record;
  const isUnmarked = Object.keys(found).length === 0;
  const isOurAttempt = async (): Promise<boolean> =>
    isUnmarked || (found.UUID === uuid && (await withDevice(device, (disk) => isZero(disk, lastMountTime))));

  if (formatting && !expectsData && (await isOurAttempt())) {
    job.note("WARNING", `the formatting of ${storage.id} was cut short; starting again`);
    return format(job, device);
  }
  if (formatting) job.update({ formatting: false });
  if (found.USAGE === "filesystem" && found.TYPE) return found.TYPE;

  const byHand = `if it holds nothing of value, run "mkfs.ext4 ${device}" on the machine, then "grigri resolved"`;
  if (!isUnmarked) {
    const content = found.TYPE ? `holds ${found.TYPE}` : `has a partition table (${found.PTTYPE})`;
    throw refusal(`${device} ${content}, not a filesystem, and is left as it is`, byHand);
  }
  if (!(await withDevice(device, hasBlankEdges))) {
    throw refusal(`${device} holds data of no known kind, and is left as it is`, byHand);
  }
  if (expectsData) {
    throw refusal(
      `${device} has been used before, yet looks blank, and is left as it is`,
      `check that it is the right disk; ${byHand}`,
    );
  }
  job.update({ formatting: true });
  return format(job, device);
}

async function format(job: Job, device: string): Promise<string> {
  job.note("INFO", `formatting ${device} as ext4 for ${job.record.storage.id}`);
  // Given once, -F still refuses a device that is in use, as by a mkfs that has outlived the last agent.
  await runProgram(["mkfs.ext4", "-q", "-F", "-U", job.record.uuid, device]);
  job.update({ formatting: false });
  return "ext4";
}

/** Empty if the device has no signature. Rejects if it has several, or cannot be read. */
async function probe(device: string): Promise<Strings> {
  const output = await runProgram(["blkid", "--probe", "--output", "export", device], blkidFoundNothing);
  return Object.fromEntries(
    [...output.matchAll(/^(TYPE|USAGE|UUID|PTTYPE)=(.*)$/gm)].map(([, key, value]) => [key, value]),
  );
}

async function withDevice(
  device: string,
  read: (disk: FileHandle, device: string) => Promise<boolean>,
): Promise<boolean> {
  const disk = await open(device, "r");
  try {
    return await read(disk, device);
  } finally {
    await disk.close();
  }
}

async function hasBlankEdges(disk: FileHandle, device: string): Promise<boolean> {
  const size = Number(await runProgram(["blockdev", "--getsize64", device]));
  if (!(size > 0)) throw refusal(`${device} has no size`);
  const length = Math.min(edgeBytes, size);
  return (await isZero(disk, { offset: 0, length })) && isZero(disk, { offset: size - length, length });
}

async function isZero(disk: FileHandle, { offset, length }: { offset: number; length: number }): Promise<boolean> {
  const { bytesRead, buffer } = await disk.read(Buffer.alloc(length), 0, length, offset);
  if (bytesRead < length) throw refusal(`its disk gave ${bytesRead} of the ${length} bytes at ${offset}`);
  return buffer.equals(Buffer.alloc(length));
}
