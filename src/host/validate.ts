/** Checks a bundle or a charm with nothing but its files. */
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { GrigriError } from "../base/errors.ts";
import type { Document } from "../charm/bundle-document.ts";
import { charmDocument } from "../charm/charm-document.ts";
import { sourceFiles } from "../charm/charm-files.ts";
import { checkDeployable } from "../charm/deployable.ts";
import { Findings } from "../charm/findings.ts";
import { describeBundle, isBundle } from "./bundle-source.ts";
import { readCharm } from "./charm-source.ts";

export interface Validated {
  /** The merged and normalised content, in the format's own keys. */
  readonly document: Document;
  /** These include what is sound, but which deploy would refuse. */
  readonly warnings: string[];
}

/** One of a charm's files stands for the whole charm, since they depend on each other. */
function sourceOf(path: string): string {
  const folder = dirname(path);
  const isPart = sourceFiles.some((name) => name === basename(path)) && existsSync(path) && statSync(path).isFile();
  return isPart && ["metadata.yaml", "charmcraft.yaml"].some((name) => existsSync(join(folder, name))) ? folder : path;
}

/** Throws one error with every problem. */
export async function validate(given: string, overlays: readonly string[] = []): Promise<Validated> {
  const path = sourceOf(given);
  if (await isBundle(path)) return describeBundle(path, overlays);
  const { definition, warnings } = await readCharm(path, { lenient: true });
  if (overlays.length > 0) throw new GrigriError("usage", `--overlay is for bundles, and ${given} is a charm`);
  const findings = new Findings({ lenient: true });
  for (const { message, hint } of checkDeployable(definition)) findings.unsupported(resolve(path), message, hint);
  return { document: charmDocument(definition), warnings: [...warnings, ...findings.warnings] };
}
