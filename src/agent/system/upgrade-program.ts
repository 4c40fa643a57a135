/** The running agent's own program, and its replacement. */
import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { grigriVersion } from "../../base/version.ts";
import { flush } from "../../host/files.ts";
import type { AgentProgram } from "../ports.ts";
import { ensureFile } from "./archives.ts";
import type { Dial } from "./dial.ts";
import { hashOfFile, Programs } from "./upgrade-record.ts";

export function machineProgram(root: string, dial: Dial): AgentProgram {
  const programs = new Programs(root);
  const own = hashOfFile(fileURLToPath(import.meta.url));
  return {
    describe() {
      const { failure } = programs.read();
      return { version: grigriVersion, sha256: own, ...(failure && failure.sha256 !== own && { failure }) };
    },
    cameUp() {
      const { current, trial } = programs.read();
      if (trial?.sha256 !== own) return;
      programs.write({ current: own });
      // The last one stays, since a boot unit may still name it.
      for (const name of readdirSync(programs.folder))
        if (name !== own && name !== current) rmSync(join(programs.folder, name), { recursive: true, force: true });
    },
    async fetch(sha256, auth) {
      const file = programs.path(sha256);
      await ensureFile("runtime", file, sha256, { dial, auth, signal: new AbortController().signal });
      for (const path of [file, dirname(file), programs.folder]) flush(path);
    },
    choose: (sha256) => programs.write({ current: programs.read().current, trial: { sha256, started: false } }),
    // The machine's service starts the agent again, and leaves the workloads alone.
    restart: () => void setImmediate(() => process.exit(0)),
  };
}
