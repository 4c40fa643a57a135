/** The scenarios as one bundle, which runs much faster than through the test runner's module loader. */
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { bundling } from "../../scripts/bundling.mjs";
import { packageFile } from "../../src/host/installation.ts";

type Scenarios = typeof import("./scenarios.ts");

let unedited: Promise<Scenarios> | undefined;

/** Test files that share a process share this too, and so the work of compiling it. */
export function bundledScenarios(): Promise<Scenarios> {
  unedited ??= editedScenarios([]);
  return unedited;
}

export async function editedScenarios(plugins: Plugin[]): Promise<Scenarios> {
  // Under node_modules, so that the bundle finds its dependencies and the test runner leaves it as it is.
  const folder = mkdtempSync(packageFile("node_modules/.scenarios-"));
  try {
    const outfile = join(folder, "scenarios.mjs");
    const entryPoints = [packageFile("test/sim/scenarios.ts")];
    await build({ ...bundling, entryPoints, outfile, plugins, logLevel: "error" });
    return await import(outfile);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
