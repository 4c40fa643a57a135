/** Tells a charm that can run as it is from a source tree that must be built. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { GrigriError } from "../base/errors.ts";
import { opsEntry } from "../charm/scripts.ts";

/** Runs an ops charm whose libraries are in its tree. */
export const opsDispatch = `#!/bin/sh\nPYTHONPATH=lib:venv exec ./${opsEntry}\n`;

export type Readiness =
  { readonly kind: "ready" | "lacks-dispatch" } | { readonly kind: "doubtful" | "unbuilt"; readonly reason: string };

/** `hasBuildSteps` is whether its charmcraft.yaml asks for more than copying the tree. */
export function readinessOf(folder: string, hasBuildSteps: boolean): Readiness {
  const has = (...paths: string[]): boolean => paths.some((path) => existsSync(join(folder, path)));
  // A built reactive charm keeps its layer.yaml, and a layer may bring some hooks of its own.
  if (has("layer.yaml") && !has("dispatch", ".build.manifest", "wheelhouse", "lib/charms/layer/basic.py"))
    return { kind: "unbuilt", reason: "it is a reactive layer" };
  const hasOps = has("venv/ops", "lib/ops");
  if (has("dispatch", "hooks")) {
    const lacksLibraries = hasBuildSteps && has(opsEntry) && !hasOps && !has("venv", "manifest.yaml");
    return lacksLibraries
      ? { kind: "doubtful", reason: 'the charm has no "venv", so it may lack what "charmcraft pack" would install' }
      : { kind: "ready" };
  }
  if (has(opsEntry) && hasOps) return { kind: "lacks-dispatch" };
  if (hasBuildSteps || has(opsEntry, "src/layer.yaml"))
    return { kind: "unbuilt", reason: "it has no dispatch file or hooks folder" };
  return { kind: "doubtful", reason: "the charm has no dispatch file or hooks folder, so its units will do nothing" };
}

export function mustBeBuilt(folder: string, reason: string): GrigriError {
  return new GrigriError("invalid", `charm ${folder} must be built first: ${reason}`, {
    hint: 'run "charmcraft pack" in that folder, and deploy the .charm file that it makes',
  });
}
