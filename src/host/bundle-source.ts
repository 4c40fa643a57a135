import { closeSync, existsSync, mkdtempSync, openSync, readSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { GrigriError, type Problem } from "../base/errors.ts";
import type { BaseTarget } from "../charm/base.ts";
import type { Bundle } from "../charm/bundle.ts";
import { checkBundle } from "../charm/bundle-check.ts";
import { type BundleFiles, parseBundle } from "../charm/bundle-file.ts";
import { Findings, inFileOrder, quote } from "../charm/findings.ts";
import { type LocalCharm, readCharm } from "./charm-source.ts";
import { unpackCharm } from "./charm-unpack.ts";
import { withZip } from "./charm-zip.ts";
import { readSmallFile, readTextFile } from "./text-file.ts";

export interface LocalBundle {
  readonly bundle: Bundle;
  /** By each application's `charm`. */
  readonly charms: Map<string, LocalCharm>;
  readonly warnings: string[];
}

export interface BundleOptions {
  readonly overlays?: readonly string[] | undefined;
  /** If given, bases and architectures are checked too. */
  readonly target?: BaseTarget | undefined;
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
async function load(
  file: string,
  options: BundleOptions,
  locate = (path: string): string => path,
): Promise<LocalBundle> {
  const findings = new Findings();
  const failure = `cannot deploy ${file}`;
  const files: BundleFiles = {
    resolve: (from, path) => resolve(dirname(from), path),
    text: (path) => readTextFile(locate(path)),
    base64: (path) => readSmallFile(locate(path)).toString("base64"),
  };
  const parsed = parseBundle([file, ...(options.overlays ?? [])], files, findings);
  if (!parsed) throw findings.error(failure);

  const charms = new Map<string, LocalCharm>();
  for (const [charm, at] of parsed.charmPlaces) {
    if (!charm.startsWith("/")) {
      const hint = `download or pack the charm, and write "charm: ./${charm}.charm" or the path of its folder`;
      findings.problem(
        at,
        `${quote(charm)} is a store charm, and only local charms can be deployed: give a path`,
        hint,
      );
      continue;
    }
    const local = await readCharm(locate(charm)).catch((error: unknown) => findings.caught(at, error));
    if (!local) continue;
    charms.set(charm, { ...local, path: charm });
    findings.warnings.push(...local.warnings);
  }
  const definitions = new Map([...charms].map(([charm, { definition }]) => [charm, definition]));
  for (const { at = file, message, hint } of checkBundle(parsed.bundle, definitions, options.target)) {
    findings.problem(at, message, hint);
  }
  findings.settle(failure);
  return { bundle: parsed.bundle, charms, warnings: [...new Set(findings.warnings)] };
}

/** A zip is read as if it were a folder of the same name, which is also how messages show it. */
async function loadZip(zip: string, options: BundleOptions): Promise<LocalBundle> {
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
export async function readBundle(path: string, options: BundleOptions = {}): Promise<LocalBundle> {
  const kind = kindOf(path);
  if (kind === "zip") return loadZip(resolve(path), options);
  return load(kind === "folder" ? join(path, "bundle.yaml") : path, options);
}
