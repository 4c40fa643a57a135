/** Writes the folder of hook tools that is first on every hook's PATH. */
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { jujuVersion } from "../../base/version.ts";
import { readIfPresent, writeDurably } from "../../host/files.ts";
import { toolNames } from "../tools/index.ts";
import perlTool from "./hook-tool.pl";

/** Makes the agent's own program act as a hook tool. */
export const hookToolFlag = "--hook-tool";

const jujuArchitectures: Readonly<Record<string, string>> = { x64: "amd64", ppc64: "ppc64el" };

export interface ToolPrograms {
  readonly perl: string | undefined;
  /** The command line that starts this agent. */
  readonly agent: readonly string[];
}

export function writeToolFolder(folder: string, base: string, { perl, agent }: ToolPrograms): void {
  mkdirSync(folder, { recursive: true });
  const nodeTool = `#!/bin/sh\nexec ${agent.map(quoted).join(" ")} ${hookToolFlag} "$0" "$@"\n`;
  writeScript(join(folder, "hook-tool"), perl ? `#!${perl}\n${perlTool}` : nodeTool);
  for (const name of toolNames) if (!existsSync(join(folder, name))) symlinkSync("hook-tool", join(folder, name));

  // charmhelpers learns the version of Juju by running this.
  const version = `${jujuVersion}-${base.split("@")[0]}-${jujuArchitectures[process.arch] ?? process.arch}`;
  const refusal = `echo 'ERROR this jujud answers only "version"' >&2; exit 2`;
  writeScript(join(folder, "jujud"), `#!/bin/sh\n[ "$1" = version ] || { ${refusal}; }\necho ${quoted(version)}\n`);
}

function writeScript(path: string, text: string): void {
  if (readIfPresent(path) !== text) writeDurably(path, text, 0o755);
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
