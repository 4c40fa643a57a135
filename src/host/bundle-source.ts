import { closeSync, existsSync, mkdtempSync, openSync, readSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { GrigriError, type Problem } from "../base/errors.ts";
import type { BaseTarget } from "../charm/base.ts";
import { type Bundle, type BundleApplication, charmKey, isLocal } from "../charm/bundle.ts";
import { checkBundle } from "../charm/bundle-check.ts";
import { type BundleFiles, parseBundle } from "../charm/bundle-file.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import { Findings, inFileOrder } from "../charm/findings.ts";
import { type LocalCharm, readCharm } from "./charm-source.ts";
import { unpackCharm } from "./charm-unpack.ts";
import { withZip } from "./charm-zip.ts";
import { readSmallFile, readTextFile } from "./text-file.ts";

/** A charm that a `resolve` function found. */
export interface FoundCharm {
  readonly definition: CharmDefinition;
}

export interface LocalBundle<Found extends FoundCharm = never> {
  readonly bundle: Bundle;
  /** By `charmKey`. */
  readonly charms: Map<string, LocalCharm | Found>;
  readonly warnings: string[];
}

export interface BundleOptions<Found extends FoundCharm = never> {
  readonly overlays?: readonly string[] | undefined;
  /** If given, bases and architectures are checked too. */
  readonly target?: BaseTarget | undefined;
  /**
   * Finds a store charm, or a stand-in for a local one whose path does not exist. It is asked once for each `charmKey`,
   * and what it throws is reported at the application. With no answer, a store charm's checks are skipped and a local
   * charm is reported as missing.
   */
  readonly resolve?: ((application: BundleApplication) => Promise<Found | undefined>) | undefined;
}

/** A path that cannot be examined counts as a plain file, and reading it then says what is wrong. */
function kindOf(path: string): "folder" | "zip" | "file" {
  try {
    const stat = statSync(path);
    if (!stat.isFile()) return stat.isDirectory() ? "folder" : "file";
    const start = Buffer.alloc(4);
    const handle = openSync(path, "r");
    readSync(handle, start);
    closeSync(handle);
    return start.toString("latin1") === "PK\x03\x04" ? "zip" : "file";
  } catch {
    return "file";
  }
}

/** Tells a bundle from a charm. It does not say that the bundle is valid. */
export async function isBundle(path: string): Promise<boolean> {
  switch (kindOf(path)) {
    case "folder":
      return existsSync(join(path, "bundle.yaml")) && !existsSync(join(path, "metadata.yaml"));
    case "zip":
      return withZip(
        path,
        path,
        async ({ layout }) => layout.entries.has("bundle.yaml") && !layout.entries.has("metadata.yaml"),
      );
    case "file":
      return existsSync(path) && !/\.(charm|zip)$/.test(path);
  }
}

/** `locate` gives the place on disk of a path as the user knows it. */
async function load<Found extends FoundCharm>(
  file: string,
  options: BundleOptions<Found>,
  locate = (path: string): string => path,
): Promise<LocalBundle<Found>> {
  const findings = new Findings();
  const failure = `cannot deploy ${file}`;
  const files: BundleFiles = {
    resolve: (from, path) => resolve(dirname(from), path),
    text: (path) => readTextFile(locate(path)),
    base64: (path) => readSmallFile(locate(path)).toString("base64"),
  };
  const parsed = parseBundle([file, ...(options.overlays ?? [])], files, findings);
  if (!parsed) throw findings.error(failure);

  const find = async (application: BundleApplication): Promise<LocalCharm | Found | undefined> => {
    const { charm } = application;
    const found = isLocal(application) && existsSync(locate(charm)) ? undefined : await options.resolve?.(application);
    if (found || !isLocal(application)) return found;
    const local = await readCharm(locate(charm));
    findings.warnings.push(...local.warnings);
    return { ...local, path: charm };
  };
  const charms = new Map<string, LocalCharm | Found>();
  const tried = new Set<string>();
  for (const application of parsed.bundle.applications) {
    const [key, at] = [charmKey(application), parsed.charmPlaces.get(application.name)];
    if (at === undefined || tried.has(key)) continue;
    tried.add(key);
    const charm = await find(application).catch((error: unknown) => findings.caught(at, error));
    if (charm) charms.set(key, charm);
  }
  const definitions = new Map([...charms].map(([charm, { definition }]) => [charm, definition]));
  for (const { at = file, message, hint } of checkBundle(parsed.bundle, definitions, options.target)) {
    findings.problem(at, message, hint);
  }
  findings.settle(failure);
  return { bundle: parsed.bundle, charms, warnings: [...new Set(findings.warnings)] };
}

/** A zip is read as if it were a folder of the same name, which is also how messages show it. */
async function loadZip<Found extends FoundCharm>(
  zip: string,
  options: BundleOptions<Found>,
): Promise<LocalBundle<Found>> {
  const folder = mkdtempSync(join(tmpdir(), "grigri-bundle-"));
  const locate = (path: string): string => (path.startsWith(`${zip}/`) ? folder + path.slice(zip.length) : path);
  const shown = (text: string): string => text.replaceAll(folder, () => zip);
  try {
    await unpackCharm(zip, folder);
    const loaded = await load(join(zip, "bundle.yaml"), options, locate);
    return { ...loaded, warnings: loaded.warnings.map(shown) };
  } catch (error) {
    if (!(error instanceof GrigriError) || !error.problems) throw error;
    const problems = error.problems.map(
      ({ at, message, hint }): Problem => ({ at: at && shown(at), message: shown(message), hint: hint && shown(hint) }),
    );
    throw new GrigriError(error.code, error.message, { problems: inFileOrder(problems) });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Reads a file, a folder with bundle.yaml or a zip of one, with its charms. Throws one error with every problem. */
export async function readBundle<Found extends FoundCharm = never>(
  path: string,
  options: BundleOptions<Found> = {},
): Promise<LocalBundle<Found>> {
  const kind = kindOf(path);
  if (kind === "zip") return loadZip(resolve(path), options);
  return load(kind === "folder" ? join(path, "bundle.yaml") : path, options);
}
