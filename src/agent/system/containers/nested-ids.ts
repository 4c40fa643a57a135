/** Lets Debian's LXD work on a host that is itself a container. */
import { join } from "node:path";
import { readIfPresent, writeDurably } from "../../../host/files.ts";

/** The package gives root this many ids, after all that are taken, whether the host has them or not. */
const packagesRange = 10_000_001;
const firstFree = 100_000;
const oneContainer = 65_536;

/** LXD uses root's first range, so one that fits is put ahead of the package's. */
export function reserveIds(root: string): void {
  const rows = (path: string, separator: RegExp): string[][] =>
    (readIfPresent(join(root, path)) ?? "")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.trim().split(separator));
  for (const kind of ["uid", "gid"]) {
    const file = `etc/sub${kind}`;
    const taken = rows(file, /:/);
    if (taken.some(([owner]) => owner === "root")) continue;
    const start = Math.max(firstFree, ...taken.map(([, from, count]) => Number(from) + Number(count) || 0));
    const room = rows(`proc/self/${kind}_map`, /\s+/)
      .map(([from, , count]) => (Number(from) <= start ? Number(from) + Number(count) - start : 0))
      .find((ids) => ids >= oneContainer);
    if (room === undefined || room >= packagesRange) continue;
    const lines = [...taken, ["root", start, room]].map((fields) => `${fields.join(":")}\n`);
    writeDurably(join(root, file), lines.join(""), 0o644);
  }
}
