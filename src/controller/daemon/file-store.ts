import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Clock } from "../../base/ports.ts";
import { diskFull } from "../../base/shortage.ts";
import { flush } from "../../host/files.ts";
import { shortageIn } from "../../host/reserve.ts";
import type { StoredFiles } from "../api/backend.ts";
import type { ResourceLibrary } from "../ports.ts";

/** Long enough for any upload to be followed by its deploy. */
export const reservedMs = 3_600_000;

/** Uploads of each kind that no model has taken up yet. */
export const mostUnused = 1000;

/** Uploads in one folder, each named by its SHA-256. A file under such a name is whole, and has been checked. */
export class FileStore implements StoredFiles, ResourceLibrary {
  readonly #folder: string;
  readonly #kind: "charm" | "resource";
  readonly #clock: Pick<Clock, "steady">;
  /** For each stored file, when a user last said that it is about to be used. Null once it has been. */
  readonly #reserved = new Map<string, number | null>();
  /** By this process, and perhaps still unused. */
  #uploaded = new Set<string>();

  constructor(folder: string, kind: "charm" | "resource", clock: Pick<Clock, "steady">) {
    this.#folder = folder;
    this.#kind = kind;
    this.#clock = clock;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const file of readdirSync(folder)) {
      if (/^[0-9a-f]{64}\./.test(file)) this.#reserved.set(file.slice(0, 64), clock.steady());
      else if (file.endsWith(".upload")) rmSync(join(folder, file));
    }
  }

  find(sha256: string): string | undefined {
    return this.#reserved.has(sha256) && existsSync(this.#path(sha256)) ? this.#path(sha256) : undefined;
  }

  reserve(sha256: string): string | undefined {
    const path = this.find(sha256);
    if (path !== undefined) this.#reserved.set(sha256, this.#clock.steady());
    return path;
  }

  /** The model has taken the file up, and now decides how long it stays. */
  used(sha256: string): void {
    if (this.#reserved.has(sha256)) this.#reserved.set(sha256, null);
  }

  sizeOf(sha256: string): number | undefined {
    const path = this.find(sha256);
    return path === undefined ? undefined : statSync(path).size;
  }

  async store(expected: string | null, content: AsyncIterable<Uint8Array>): Promise<string> {
    this.#refuseTooMany();
    const sha256 = await this.put(expected, content);
    this.#uploaded.add(sha256);
    return sha256;
  }

  /** As `store`, for a copy of what was uploaded elsewhere, which does not count towards the cap. */
  async put(expected: string | null, content: AsyncIterable<Uint8Array>): Promise<string> {
    const draft = join(this.#folder, `${randomUUID()}.upload`);
    try {
      const sha256 = await receive(draft, content, () => {
        const shortage = shortageIn(dirname(this.#folder));
        if (shortage) throw diskFull(`store the ${this.#kind}`, shortage);
      });
      if (expected !== null && sha256 !== expected) {
        throw new GrigriError("invalid", `the uploaded ${this.#kind} has the SHA-256 ${sha256}, not ${expected}`, {
          hint: "if the file changed while it was being sent, repeat the command",
        });
      }
      await this.check?.(draft, sha256);
      renameSync(draft, this.#path(sha256));
      flush(this.#folder);
      this.#reserved.set(sha256, this.#clock.steady());
      return sha256;
    } catch (cause) {
      rmSync(draft, { force: true });
      if (cause instanceof GrigriError) throw cause;
      throw new GrigriError("storage-failed", `cannot store the ${this.#kind}`, {
        cause,
        detail: describeError(cause),
        hint: "check the free space on the controller's disk",
      });
    }
  }

  /** Deletes the files that are neither in use nor reserved. */
  sweep(inUse: ReadonlySet<string>): void {
    const now = this.#clock.steady();
    for (const [sha256, reserved] of this.#reserved) {
      if (inUse.has(sha256) || (reserved !== null && now - reserved < reservedMs)) continue;
      rmSync(this.#path(sha256), { force: true });
      this.#reserved.delete(sha256);
    }
  }

  /** Rejects if an upload is not fit to keep. */
  protected check?(draft: string, sha256: string): Promise<unknown>;

  #refuseTooMany(): void {
    const now = this.#clock.steady();
    const unused = [...this.#uploaded].filter((sha256) => now - (this.#reserved.get(sha256) ?? -Infinity) < reservedMs);
    this.#uploaded = new Set(unused);
    if (unused.length < mostUnused) return;
    throw new GrigriError("too-large", `${mostUnused} ${this.#kind}s were uploaded within the hour, and never used`, {
      hint: "try again later",
    });
  }

  #path(sha256: string): string {
    return join(this.#folder, `${sha256}.${this.#kind}`);
  }
}

/** Writes the content through to the disk, and returns its SHA-256. */
async function receive(path: string, content: AsyncIterable<Uint8Array>, requireRoom: () => void): Promise<string> {
  const hash = createHash("sha256");
  const file = await open(path, "wx", 0o600);
  try {
    for await (const chunk of content) {
      requireRoom();
      hash.update(chunk);
      await writeFile(file, chunk);
    }
    await file.sync();
  } finally {
    await file.close();
  }
  return hash.digest("hex");
}
