import { closeSync, existsSync, mkdtempSync, openSync, readSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { GrigriError, type Problem } from "../base/errors.ts";
import type { BaseTarget } from "../charm/base.ts";
import { type Bundle, type BundleApplication, charmKey, isLocal } from "../charm/bundle.ts";
import { examineBundle } from "../charm/bundle-check.ts";
import { bundleDocument, type Document, type Remainder } from "../charm/bundle-document.ts";
import { type BundleFiles, parseBundle } from "../charm/bundle-file.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import { Findings, inFileOrder, invalid, quote } from "../charm/findings.ts";
import { reportAbsent } from "./absent-charm.ts";
import { type LocalCharm, readCharm } from "./charm-source.ts";
import { unpackCharm, writeOut } from "./charm-unpack.ts";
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
   * Finds a store charm, a `local:` one, or a stand-in for a path that does not exist. It is asked once for each
   * `charmKey`, and what it throws is reported at the application. With no answer, a path is reported as missing, and
   * for the others the checks that need the charm are skipped.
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

/** A bundle's source has a charmcraft.yaml too, which then says so. */
function holdsCharm(folder: string): boolean {
  const craft = join(folder, "charmcraft.yaml");
  if (existsSync(join(folder, "metadata.yaml"))) return true;
  return existsSync(craft) && !/^["']?type["']?\s*:\s*["']?bundle\b/m.test(readTextFile(craft));
}

/** Tells a bundle from a charm. It does not say that the bundle is valid. */
export async function isBundle(path: string): Promise<boolean> {
  switch (kindOf(path)) {
    case "folder":
      return existsSync(join(path, "bundle.yaml")) && !holdsCharm(path);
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

interface Reading<Found extends FoundCharm> extends BundleOptions<Found> {
  /** What cannot be deployed is only warned of. */
  readonly lenient?: boolean;
  /** A zip is read as if it were a folder of the same name, which is also how messages show it. */
  readonly unpacked?: { readonly zip: string; readonly folder: string };
}

type Loaded<Found extends FoundCharm> = LocalBundle<Found> & { readonly file: string; readonly remainder: Remainder };

async function load<Found extends FoundCharm>(file: string, options: Reading<Found>): Promise<Loaded<Found>> {
  const { lenient = false, unpacked, target } = options;
  const findings = new Findings({ lenient });
  const failure = lenient ? `${file} is not valid` : `cannot deploy ${file}`;
  const isPacked = (path: string): boolean => unpacked !== undefined && `${path}/`.startsWith(`${unpacked.zip}/`);
  const locate = (path: string): string =>
    unpacked && isPacked(path) ? unpacked.folder + path.slice(unpacked.zip.length) : path;
  const files: BundleFiles = {
    resolve(from, written) {
      const path = resolve(dirname(from), written);
      // A downloaded bundle must not hand the user's own files to its charms.
      if (!isPacked(from) || isPacked(path)) return path;
      throw invalid(
        `${quote(written)} is outside the bundle's archive`,
        "put it in the archive, or name it in an --overlay",
      );
    },
    exists: (path) => existsSync(locate(path)),
    text: (path) => readTextFile(locate(path)),
    base64: (path) => readSmallFile(locate(path)).toString("base64"),
  };
  const parsed = parseBundle([file, ...(options.overlays ?? [])], files, findings);
  if (!parsed) throw findings.error(failure);
  const { bundle, remainder } = parsed;

  const find = async (application: BundleApplication, at: string): Promise<LocalCharm | Found | undefined> => {
    const { charm } = application;
    if (lenient && charm.startsWith("local:"))
      findings.warn(at, `${quote(charm)} is not a path here, so it deploys only to a model that has that charm`);
    const found = isLocal(application) && files.exists(charm) ? undefined : await options.resolve?.(application);
    if (found || !isLocal(application)) return found;
    if (!files.exists(charm)) return reportAbsent(locate(charm), at, findings, lenient && !isPacked(charm));
    const local = await readCharm(locate(charm), { lenient });
    findings.warnings.push(...local.warnings);
    return { ...local, path: unpacked && isPacked(charm) ? unpacked.zip : charm };
  };
  const charms = new Map<string, LocalCharm | Found>();
  const tried = new Set<string>();
  for (const application of bundle.applications) {
    const [key, at] = [charmKey(application), parsed.charmPlaces.get(application.name)];
    if (at === undefined || tried.has(key)) continue;
    tried.add(key);
    const charm = await find(application, at).catch((error: unknown) => findings.caught(at, error));
    if (charm) charms.set(key, charm);
  }
  const definitions = new Map([...charms].map(([charm, { definition }]) => [charm, definition]));
  examineBundle({ bundle, charms: definitions, target, findings });
  findings.settle(failure);
  return { file, bundle, remainder, charms, warnings: [...new Set(findings.warnings)] };
}

async function withScratch<T>(job: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "grigri-bundle-"));
  try {
    return await job(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function loadZip<Found extends FoundCharm>(
  zip: string,
  folder: string,
  options: Reading<Found>,
): Promise<Loaded<Found>> {
  const shown = (text: string): string => text.replaceAll(folder, () => zip);
  try {
    await unpackCharm(zip, folder);
    const loaded = await load(join(zip, "bundle.yaml"), { ...options, unpacked: { zip, folder } });
    return { ...loaded, warnings: loaded.warnings.map(shown) };
  } catch (error) {
    if (!(error instanceof GrigriError) || !error.problems) throw error;
    const problems = error.problems.map(
      ({ at, message, hint }): Problem => ({ at: at && shown(at), message: shown(message), hint: hint && shown(hint) }),
    );
    throw new GrigriError(error.code, error.message, { problems: inFileOrder(problems) });
  }
}

function loadAny<Found extends FoundCharm>(path: string, options: Reading<Found>): Promise<Loaded<Found>> {
  const kind = kindOf(path);
  if (kind === "zip") return withScratch((folder) => loadZip(resolve(path), folder, options));
  return load(kind === "folder" ? join(path, "bundle.yaml") : path, options);
}

/** Reads a file, a folder with bundle.yaml or a zip of one, with its charms. Throws one error with every problem. */
export async function readBundle<Found extends FoundCharm = never>(
  path: string,
  options: BundleOptions<Found> = {},
): Promise<LocalBundle<Found>> {
  const { bundle, charms, warnings } = await loadAny(path, options);
  return { bundle, charms, warnings };
}

/** Gives `job` a real file for a path that the bundle at `source` names. One in its zip is written out meanwhile. */
export function withBundleFile<T>(source: string, path: string, job: (file: string) => Promise<T>): Promise<T> {
  const zip = resolve(source);
  if (!path.startsWith(`${zip}/`) || kindOf(zip) !== "zip") return job(path);
  return withScratch(async (folder) => {
    const inner = await withZip(zip, zip, async (archive) => {
      const entry = archive.layout.follow(relative(zip, path));
      if (entry?.kind !== "file") throw invalid(`cannot use ${path}: it is not a file`);
      await writeOut(archive, folder, (each) => each === entry.path);
      return entry.path;
    });
    return job(join(folder, inner));
  });
}

/** As `readBundle`, but it accepts what cannot be deployed. Paths in the document are relative to the bundle's file. */
export async function describeBundle(
  path: string,
  overlays: readonly string[],
): Promise<{ document: Document; warnings: string[] }> {
  const { file, bundle, remainder, charms, warnings } = await loadAny(path, { overlays, lenient: true });
  const document = bundleDocument(bundle, {
    remainder,
    charmOf: (application) => charms.get(charmKey(application))?.definition,
    showPath: (each) => relative(dirname(file), each).replace(/^(?!\.\.(\/|$))/, "./"),
  });
  return { document, warnings };
}
