/** The releases that a controller keeps in its folder, and the record of which one it runs. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { grigriVersion } from "../base/version.ts";
import type { ControllerFolder } from "./controller-folder.ts";
import { flush, readVersioned, writeDurably } from "./files.ts";
import { packageFile } from "./installation.ts";

/** `serial` counts upgrades. A member follows any other whose serial is higher. */
export type Release = Readonly<{ version: string; id: string; serial?: number | undefined }>;

/** The text of each bundle. */
export type Program = Readonly<{ controller: string; agent: string }>;

/** The release that was first installed reads `current` at every start, so this format can only gain fields. */
export interface ReleaseRecord {
  readonly version: 1;
  readonly current: Release;
  /** Set from just before it first opens the database until it has come up. Any other start undoes it. */
  readonly trial?: Release | undefined;
  /** Why the last trial was undone. */
  readonly failure?: string | undefined;
}

const libraries = "node_modules";

export function ownProgram(): Program {
  const read = (name: string): string => readFileSync(packageFile(`dist/${name}.mjs`), "utf8");
  return { controller: read("controller"), agent: read("agent") };
}

export function releaseOf(version: string, { controller, agent }: Program): Release {
  return { version, id: createHash("sha256").update(controller).update("\0").update(agent).digest("hex").slice(0, 16) };
}

export class Releases {
  readonly #folder: ControllerFolder;

  constructor(folder: ControllerFolder) {
    this.#folder = folder;
  }

  /** Undefined for a controller on an instance that has never been upgraded. */
  record(): ReleaseRecord | undefined {
    return readVersioned<ReleaseRecord>(this.#folder.path("release"), 1);
  }

  save(record: Omit<ReleaseRecord, "version">): void {
    writeDurably(this.#folder.path("release"), JSON.stringify({ version: 1, ...record }));
  }

  path({ id }: Release, program: keyof Program): string {
    return join(this.#folder.path("releases"), id, "dist", `${program}.mjs`);
  }

  /** Laid out as the package is, so that its controller finds its own agent. */
  add(version: string, program: Program): Release {
    const release = releaseOf(version, program);
    const root = join(this.#folder.path("releases"), release.id);
    mkdirSync(join(root, "dist"), { recursive: true, mode: 0o700 });
    for (const name of ["controller", "agent"] as const) writeDurably(this.path(release, name), program[name], 0o644);
    writeDurably(join(root, "package.json"), JSON.stringify({ name: "grigri", version }));
    flush(this.#folder.path("releases"));
    return release;
  }

  /** Makes the release of this very program the current one. */
  pin(): Release {
    const current = this.add(grigriVersion, ownProgram());
    this.save({ current });
    return current;
  }

  keepOnly({ id }: Release): void {
    const root = this.#folder.path("releases");
    for (const name of existsSync(root) ? readdirSync(root) : [])
      if (name !== id && name !== libraries) rmSync(join(root, name), { recursive: true, force: true });
  }

  /** A Node without SQLite of its own needs the installation's binding, wherever that now is. */
  linkLibraries(): void {
    const binding = "@photostructure/sqlite";
    const found = createRequire(import.meta.url)
      .resolve.paths(binding)
      ?.find((path) => existsSync(join(path, binding)));
    const link = join(this.#folder.path("releases"), libraries);
    rmSync(link, { force: true });
    if (found) symlinkSync(found, link);
  }
}

/**
 * The file that starts a local controller. It is a copy, made at bootstrap, so that installing another grigri leaves the
 * controller as it is and an upgrade has something to go back to. The caller holds the admin lock.
 */
export function localProgram(folder: ControllerFolder): string {
  const releases = new Releases(folder);
  const pinned = folder.manifest()?.stage === "bootstrapping" ? undefined : releases.record()?.current;
  const release = pinned && existsSync(releases.path(pinned, "controller")) ? pinned : releases.pin();
  releases.linkLibraries();
  return releases.path(release, "controller");
}
