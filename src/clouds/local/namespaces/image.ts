/** The system files beneath machines that do not lie over the host's. An image is a tarball or a folder. */
import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { GrigriError } from "../../../base/errors.ts";
import { flush } from "../../../host/files.ts";
import { baseIn } from "../../../host/os-release.ts";
import { removeTree } from "../folders.ts";
import { runProgram } from "../host.ts";
import { readWithin } from "../read-within.ts";
import type { LocalImage } from "../settings.ts";
import { asRoot } from "../user-namespace.ts";
import { tryEnclosure, withTrialFolder } from "./trial.ts";

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** A cloud has its own copy of a tarball's files, so that no machine is hurt when the tarball is replaced. */
export class ImageFiles {
  readonly #cloudFolder: string;
  readonly #source: string;
  readonly #copy: string;
  readonly #draft: string;

  constructor(cloudFolder: string, source: string) {
    this.#cloudFolder = cloudFolder;
    this.#source = source;
    this.#copy = join(cloudFolder, "image");
    this.#draft = join(cloudFolder, "image.new");
  }

  get root(): string {
    return isFolder(this.#source) ? this.#source : this.#copy;
  }

  get hasCopy(): boolean {
    return existsSync(this.#copy);
  }

  /** Boots a trial machine on the image. It keeps the files only if that works. */
  adopt(): Promise<LocalImage> {
    const parent = dirname(this.#cloudFolder);
    return withTrialFolder(parent, async (scratch) => {
      const root = isFolder(this.#source) ? this.#source : await unpack(this.#source, join(scratch, "image"));
      const release = readWithin(root, "/etc/os-release") ?? readWithin(root, "/usr/lib/os-release");
      if (release === undefined) {
        throw new GrigriError("invalid", `${this.#source} is not a root file system: it has no /etc/os-release`);
      }
      await tryEnclosure(parent, { image: root });
      // A bootstrap that was killed may have left a copy.
      await this.remove();
      if (root !== this.#source) await this.#install(root);
      return { path: this.#source, base: baseIn(release) };
    });
  }

  /** A controller that was restored elsewhere has no copy yet. Needs the shared lock. */
  async ensure(): Promise<void> {
    if (existsSync(this.root)) return;
    if (!existsSync(this.#source)) {
      throw new GrigriError("cloud-refused", `the image of this controller's machines is gone: ${this.#source}`, {
        hint: "put it back; if grigri made it, the bootstrap of another local controller makes it again",
      });
    }
    await removeTree(this.#draft);
    await this.#install(await unpack(this.#source, this.#draft));
  }

  /** Needs the shared lock. */
  async remove(): Promise<void> {
    await removeTree(this.#draft);
    // Half a copy must never pass for one.
    if (existsSync(this.#copy)) renameSync(this.#copy, this.#draft);
    await removeTree(this.#draft);
  }

  async #install(unpacked: string): Promise<void> {
    await runProgram("save the image", ["sync", "--file-system", unpacked]);
    mkdirSync(this.#cloudFolder, { recursive: true, mode: 0o700 });
    renameSync(unpacked, this.#copy);
    flush(this.#cloudFolder);
  }
}

async function unpack(tarball: string, folder: string): Promise<string> {
  mkdirSync(folder);
  // Only the real root can make devices, and a machine has a /dev of its own.
  const options = ["--numeric-owner", "--anchored", "--exclude=./dev/*", "--exclude=dev/*"];
  const tar = ["tar", "--extract", "--force-local", `--file=${tarball}`, `--directory=${folder}`, ...options];
  await runProgram(`unpack ${tarball}`, asRoot(["setpriv", "--pdeathsig=KILL", ...tar]));
  return folder;
}
