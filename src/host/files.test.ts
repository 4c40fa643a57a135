import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { unusedPath } from "./files.ts";

test("files that are named in the same second do not overwrite each other", () => {
  const folder = mkdtempSync(join(tmpdir(), "grigri-files-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const text of ["a", "b", "c"]) writeFileSync(unusedPath(join(folder, "noon"), ".txt"), text);
  expect(readdirSync(folder).sort()).toEqual(["noon-2.txt", "noon-3.txt", "noon.txt"]);
});
