import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { grigriVersion } from "../../../src/base/version.ts";
import { packageFile } from "../../../src/host/installation.ts";
import type { Result, Sandbox } from "./sandbox.ts";

export interface Changes {
  /** SQL. */
  readonly migration?: string;
  /** Code that each runs first. */
  readonly controller?: string;
  readonly agent?: string;
}

/** Installs a copy of this build as another release, and returns its `upgrade-controller`. */
export function otherRelease(
  sandbox: Sandbox,
  version: string,
  changes: Changes = {},
): (...flags: string[]) => Promise<Result> {
  const root = join(sandbox.folder, `release-${version}`);
  for (const path of ["package.json", "bin", "dist"])
    cpSync(packageFile(path), join(root, path), { recursive: true, filter: (file) => !file.endsWith(".cache") });
  symlinkSync(packageFile("node_modules"), join(root, "node_modules"));
  const edit = (file: string, change: (text: string) => string): void => {
    const path = join(root, "dist", file);
    const text = replaced(readFileSync(path, "utf8"), `grigriVersion="${grigriVersion}"`, `grigriVersion="${version}"`);
    writeFileSync(path, change(text));
  };
  edit("cli-rest.cjs", (text) => text);
  edit("agent.mjs", (text) => `${changes.agent ?? ""};${text}`);
  edit("controller.mjs", (text) => {
    const further = changes.migration && `$&,${JSON.stringify(changes.migration)}`;
    return `${changes.controller ?? ""};${further ? replaced(text, /migrations=\[\[[^\]]+\]\.join\([^)]+\)/, further) : text}`;
  });
  return (...flags) => sandbox.node(join(root, "bin/grigri"), ["upgrade-controller", ...flags]);
}

function replaced(text: string, pattern: string | RegExp, replacement: string): string {
  if (text.replace(pattern, "") === text) throw new Error(`the bundle no longer has ${pattern}`);
  return text.replace(pattern, replacement);
}
