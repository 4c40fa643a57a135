import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Clock } from "../../base/ports.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { flush } from "../../host/files.ts";
import type { CharmFiles } from "../api/backend.ts";
import type { CharmLibrary } from "../ports.ts";

/** Long enough for any upload to be followed by its deploy. */
export const unusedCharmMs = 3_600_000;

/** Charm archives in one folder, each named by its SHA-256. A file under such a name is whole, and has been checked. */
export class CharmStore implements CharmLibrary, CharmFiles {
  readonly #folder: string;
  readonly #clock: Pick<Clock, "steady">;
  /** When each stored archive was last uploaded, asked for or seen in use. */
  readonly #lastWanted = new Map<string, number>();

  constructor(folder: string, clock: Pick<Clock, "steady">) {
    this.#folder = folder;
    this.#clock = clock;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const file of readdirSync(folder)) {
      if (/^[0-9a-f]{64}\.charm$/.test(file)) this.#lastWanted.set(file.slice(0, 64), clock.steady());
      else if (file.endsWith(".upload")) rmSync(join(folder, file));
    }
  }

  find(sha256: string): string | undefined {
    if (!this.#lastWanted.has(sha256) || !existsSync(this.#path(sha256))) return undefined;
    this.#lastWanted.set(sha256, this.#clock.steady());
    return this.#path(sha256);
  }

  async definition(sha256: string): Promise<CharmDefinition> {
    const path = this.find(sha256);
    if (path === undefined) throw new GrigriError("not-found", `charm ${sha256} has not been uploaded`);
    return readDefinition(path);
  }

  async store(sha256: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    const draft = join(this.#folder, `${randomUUID()}.upload`);
    try {
      const actual = await receive(draft, content);
      if (actual !== sha256) {
        throw new GrigriError("invalid", `the uploaded charm has the SHA-256 ${actual}, not ${sha256}`);
      }
      await readDefinition(draft);
      renameSync(draft, this.#path(sha256));
      flush(this.#folder);
      this.#lastWanted.set(sha256, this.#clock.steady());
    } catch (cause) {
      rmSync(draft, { force: true });
      if (cause instanceof GrigriError) throw cause;
      throw new GrigriError("storage-failed", "cannot store the charm", {
        cause,
        detail: describeError(cause),
        hint: "check the free space on the controller's disk",
      });
    }
  }

  /** Deletes the archives that nobody has wanted for `unusedCharmMs`. */
  sweep(inUse: ReadonlySet<string>): void {
    const now = this.#clock.steady();
    for (const [sha256, wanted] of this.#lastWanted) {
      if (inUse.has(sha256)) {
        this.#lastWanted.set(sha256, now);
      } else if (now - wanted >= unusedCharmMs) {
        rmSync(this.#path(sha256), { force: true });
        this.#lastWanted.delete(sha256);
      }
    }
  }

  #path(sha256: string): string {
    return join(this.#folder, `${sha256}.charm`);
  }
}

/** Writes the content through to the disk, and returns its SHA-256. */
async function receive(path: string, content: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  const file = await open(path, "wx", 0o600);
  try {
    for await (const chunk of content) {
      hash.update(chunk);
      await writeFile(file, chunk);
    }
    await file.sync();
  } finally {
    await file.close();
  }
  return hash.digest("hex");
}

/** A controller that deploys nothing never loads the zip and YAML readers. */
async function readDefinition(path: string): Promise<CharmDefinition> {
  const { readArchiveDefinition } = await import("../../host/charm-archive.ts");
  return readArchiveDefinition(path);
}
