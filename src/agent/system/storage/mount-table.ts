import { readFileSync } from "node:fs";
import { isWithin } from "../../../base/mount-points.ts";

export interface Mount {
  readonly point: string;
  /** The folder of its filesystem that it shows. */
  readonly root: string;
  readonly type: string;
  readonly source: string;
}

/** Oldest first. */
export function readMounts(): Mount[] {
  const plain = (field = ""): string =>
    field.replaceAll(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  const lines = readFileSync("/proc/self/mountinfo", "utf8").split("\n").filter(Boolean);
  return lines.map((line) => {
    const fields = line.split(" ");
    const [type, source] = fields.slice(fields.indexOf("-", 6) + 1);
    return { point: plain(fields[4]), root: plain(fields[3]), type: plain(type), source: plain(source) };
  });
}

/** Those at the folder, and those below it. */
export function mountsWithin(folder: string): Mount[] {
  return readMounts().filter(({ point }) => isWithin(point, folder));
}

export function describeMount({ source, point }: Mount): string {
  return `a mount of ${source} at ${point}`;
}
