/** Writes the folder of hook tools that is first on every hook's PATH. */

import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../base/text.ts";
import { jujuVersion } from "../../base/version.ts";
import { readIfPresent, writeDurably } from "../../host/files.ts";
import { execNames } from "../juju-exec.ts";
import { toolNames } from "../tools/index.ts";
import perlTool from "./hook-tool.pl";
import type { Layout } from "./layout.ts";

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
  const nodeTool = `#!/bin/sh\nexec ${agent.map(shellQuote).join(" ")} ${hookToolFlag} "$0" "$@"\n`;
  writeScript(join(folder, "hook-tool"), perl ? `#!${perl}\n${perlTool}` : nodeTool);
  for (const name of [...toolNames, ...execNames])
    if (!existsSync(join(folder, name))) symlinkSync("hook-tool", join(folder, name));

  // charmhelpers learns the version of Juju by running this.
  const version = `${jujuVersion}-${base.split("@")[0]}-${jujuArchitectures[process.arch] ?? process.arch}`;
  const refusal = `echo 'ERROR this jujud answers only "version"' >&2; exit 2`;
  writeScript(join(folder, "jujud"), `#!/bin/sh\n[ "$1" = version ] || { ${refusal}; }\necho ${shellQuote(version)}\n`);
}

/** Puts `juju-exec` where cron jobs call it, unless something else has that name. */
export function linkExec({ machineTools, toolSocket, programs }: Layout): void {
  const script = join(machineTools, "exec-from-outside");
  const tool = shellQuote(join(machineTools, "juju-exec"));
  writeScript(
    script,
    `#!/bin/sh\nPERL_BADLANG=0 JUJU_AGENT_SOCKET_ADDRESS=${shellQuote(toolSocket)} exec ${tool} "$@"\n`,
  );
  mkdirSync(programs, { recursive: true });
  for (const link of execNames.map((name) => join(programs, name)))
    if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(script, link);
}

function writeScript(path: string, text: string): void {
  const present = readIfPresent(path);
  try {
    if (present !== text) writeDurably(path, text, 0o755);
  } catch (error) {
    // On a full disk, an earlier release's script is better than no agent.
    if (present === undefined) throw error;
  }
}
