/** What to say of a charm's path that a bundle names, and that does not exist. */
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { closest } from "../base/suggest.ts";
import { type Findings, quote } from "../charm/findings.ts";
import { cannotRead } from "./text-file.ts";

const isArchive = (name: string): boolean => name.endsWith(".charm");

/** charmcraft writes `NAME_PLATFORM.charm`. */
const charmNameOf = (file: string): string => (isArchive(file) ? file.replace(/(_.*)?\.charm$/, "") : file);

function likelyMeant(path: string): string | undefined {
  let names: string[];
  try {
    names = readdirSync(dirname(path));
  } catch (error) {
    throw cannotRead(path, error);
  }
  const alike = names.filter((name) => isArchive(name) === isArchive(path) && name !== basename(path));
  const near = closest(charmNameOf(basename(path)), alike.map(charmNameOf));
  return alike.find((name) => charmNameOf(name) === near);
}

/**
 * A `.charm` file is a build's output, so a bundle may be checked before it is there. It is still taken for a mistake
 * if its folder is absent too, or holds that charm under another name.
 */
export function reportAbsent(path: string, at: string, findings: Findings, mayBeUnbuilt: boolean): undefined {
  const meant = likelyMeant(path);
  const fix = isArchive(path) ? 'run "charmcraft pack" to make it, or correct the path' : "check the path";
  if (meant || !mayBeUnbuilt || !isArchive(path)) {
    const hint = meant ? `did you mean ${quote(meant)}?` : fix;
    return findings.problem(at, `cannot read ${path}: no such file or folder`, hint);
  }
  findings.warn(at, `${path} does not exist, so nothing is checked against it, and deploy will refuse it; ${fix}`);
}
