import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { GrigriError } from "../../src/base/errors.ts";
import { parseCharm } from "../../src/charm/charm-files.ts";

export const seeded = { seed: 20_240_425, numRuns: 300 };

export function charmOf(metadata: string, rest = {}) {
  return parseCharm(new Map(Object.entries({ "metadata.yaml": metadata, ...rest })), "c").definition;
}

/** A diagnosis as lines of `place message (hint)`. Anything else that was thrown fails the test. */
export function linesOf(error) {
  if (!(error instanceof GrigriError)) throw error;
  return (error.problems ?? [error]).map(({ at, message, hint }) => `${at ? `${at} ` : ""}${message} (${hint})`);
}

export function refusalOf(action) {
  try {
    action();
  } catch (error) {
    return linesOf(error).join("\n");
  }
  return "accepted";
}

export function rejectionOf(promise) {
  return promise.then(
    () => "accepted",
    (error) => linesOf(error).join("\n"),
  );
}

/** Each value is a file's content, or `{ link }`, or `{ text, mode }`. The folder's name has a space. */
export function folderOf(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "grigri test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, file] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof file === "object" && "link" in file) symlinkSync(file.link, path);
    else writeFileSync(path, file.text ?? file, { mode: file.mode });
  }
  return folder;
}

export { zipOf } from "./zip.ts";
