/** `apt-mirror`: it takes the place of the image's own archive, and of Ubuntu's security archive. */
import { join } from "node:path";
import { same } from "../../../base/records.ts";
import { readIfPresent } from "../../../host/files.ts";
import { putFile, type SettingsRecord } from "./record.ts";

const sourceFiles = ["sources.list.d/ubuntu.sources", "sources.list.d/debian.sources", "sources.list"];
const address = /^([ \t]*(?:deb(?:-src)?[ \t]+(?:\[.*?\][ \t]+)?|URIs:[ \t]*))((?!cdrom:)[\w+]+:\S+)/gm;

export function useMirror(root: string, mirror: string, record: SettingsRecord): void {
  const { sources: earlier = {} } = record.done;
  if (mirror === "" && Object.keys(earlier).length === 0) return;
  const files = sourceFiles.flatMap((name) => {
    const path = join(root, "etc/apt", name);
    const [found, known] = [readIfPresent(path), earlier[path]];
    // A file that someone has edited since is theirs, and is taken as it now is.
    return found ? [{ path, original: known?.written === found ? known.original : found }] : [];
  });
  const bare = (url = ""): string => url.replace(/\/+$/, "");
  const [archive] = files.flatMap(({ original }) => [...original.matchAll(address)].map((match) => bare(match[2])));
  if (mirror !== "" && archive === undefined) throw new Error("the machine has no apt sources to change");
  const isReplaced = (url: string): boolean => bare(url) === archive || /^https?:\/\/security\.ubuntu\.com\//.test(url);
  const changed = files.map(({ path, original }) => {
    const written = original.replace(address, (whole, start, url) =>
      mirror && isReplaced(url) ? start + mirror : whole,
    );
    return [path, { original, written }] as const;
  });
  const sources = Object.fromEntries(changed.filter(([, { original, written }]) => original !== written));
  if (!same(sources, earlier)) {
    // In this order, a crash leaves each file either original or as the record says.
    for (const { path, original } of files) putFile(path, original);
    record.save({ sources });
  }
  for (const [path, { written }] of changed) putFile(path, written);
}
