/** Uploads that live in PostgreSQL. This controller's folder is only a cache of them, filled as they are needed. */
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Clock } from "../../base/ports.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { ListedEntry } from "../../charm/refresh-rules.ts";
import { deleteFile, type FileKind, listFiles, listUnfinished, putFile, readFile } from "../../store/postgres/files.ts";
import type { Writer } from "../../store/postgres/tenure.ts";
import type { CharmLibrary } from "../ports.ts";
import type { CharmStore } from "./charm-store.ts";
import { type FileStore, reservedMs } from "./file-store.ts";
import type { Uploads } from "./kept.ts";

export class SharedFiles<Cache extends FileStore = FileStore> implements Uploads {
  protected readonly cache: Cache;
  readonly #kind: FileKind;
  readonly #writer: Writer;
  readonly #clock: Pick<Clock, "steady">;
  /** The whole files in the database. `reserved` is when a user last said that one is about to be used, until it is. */
  readonly #files = new Map<string, { readonly size: number; reserved: number | null }>();
  /** Swept or never finished, and perhaps still in the database. */
  readonly #doomed = new Set<string>();
  readonly #arriving = new Set<{ readonly sha256: string }>();
  readonly #fetching = new Map<string, Promise<void>>();

  constructor(cache: Cache, kind: FileKind, writer: Writer, clock: Pick<Clock, "steady">) {
    this.cache = cache;
    this.#kind = kind;
    this.#writer = writer;
    this.#clock = clock;
  }

  /** Once, before any other use. An upload to the earlier owner may be about to be deployed through this one. */
  async open(): Promise<this> {
    for (const { kind, sha256, size } of await this.#writer.read(listFiles))
      if (kind === this.#kind) this.#files.set(sha256, { size, reserved: this.#clock.steady() });
    for (const { kind, sha256 } of await this.#writer.read(listUnfinished))
      if (kind === this.#kind) this.#doomed.add(sha256);
    return this;
  }

  async find(sha256: string): Promise<string | undefined> {
    const file = this.#files.get(sha256);
    if (!file) return undefined;
    if (this.cache.find(sha256) === undefined) {
      const fetching =
        this.#fetching.get(sha256) ?? this.#fetch(sha256, file.size).finally(() => this.#fetching.delete(sha256));
      this.#fetching.set(sha256, fetching);
      await fetching;
    }
    return this.cache.find(sha256);
  }

  reserve(sha256: string): string | undefined {
    const file = this.#files.get(sha256);
    if (file) file.reserved = this.#clock.steady();
    return file && sha256;
  }

  used(sha256: string): void {
    const file = this.#files.get(sha256);
    if (file) file.reserved = null;
    this.cache.used(sha256);
  }

  sizeOf(sha256: string): number | undefined {
    return this.#files.get(sha256)?.size;
  }

  async store(expected: string | null, content: AsyncIterable<Uint8Array>): Promise<string> {
    const arrival = { sha256: expected ?? "" };
    this.#arriving.add(arrival);
    try {
      const sha256 = await this.cache.store(expected, content);
      arrival.sha256 = sha256;
      if (this.reserve(sha256)) return sha256;
      this.#doomed.add(sha256);
      const size = await putFile(this.#writer, { kind: this.#kind, sha256 }, this.cache.find(sha256) ?? "");
      this.#doomed.delete(sha256);
      this.#files.set(sha256, { size, reserved: this.#clock.steady() });
      return sha256;
    } finally {
      this.#arriving.delete(arrival);
    }
  }

  /** Deletes the files that are neither in use nor reserved. What it fails to delete, the next sweep does. */
  async sweep(inUse: ReadonlySet<string>): Promise<void> {
    const now = this.#clock.steady();
    const arriving = new Set([...this.#arriving].map(({ sha256 }) => sha256));
    for (const [sha256, { reserved }] of this.#files) {
      if (inUse.has(sha256) || arriving.has(sha256) || (reserved !== null && now - reserved < reservedMs)) continue;
      this.#files.delete(sha256);
      this.#doomed.add(sha256);
    }
    const due = [...this.#doomed].filter((sha256) => !arriving.has(sha256));
    for (const sha256 of due) this.cache.used(sha256);
    this.cache.sweep(new Set([...this.#files.keys(), ...arriving]));
    // All join the writer's queue now, and so come before the first write of a later upload.
    await Promise.all(
      due.map(async (sha256) => {
        await deleteFile(this.#writer, { kind: this.#kind, sha256 });
        this.#doomed.delete(sha256);
      }),
    );
  }

  async #fetch(sha256: string, size: number): Promise<void> {
    try {
      await this.cache.put(sha256, readFile(this.#writer, { kind: this.#kind, sha256, size }));
      this.cache.used(sha256);
    } catch (cause) {
      if (!hasCode(cause, "invalid")) throw cause;
      throw new GrigriError("storage-failed", `${this.#kind} ${sha256} is damaged in the database`, {
        detail: cause.message,
        hint: "restore a backup",
      });
    }
  }
}

export class SharedCharms extends SharedFiles<CharmStore> implements CharmLibrary {
  async definition(sha256: string): Promise<CharmDefinition> {
    await this.#need(sha256);
    return this.cache.definition(sha256);
  }

  async entries(sha256: string): Promise<ListedEntry[]> {
    await this.#need(sha256);
    return this.cache.entries(sha256);
  }

  /** The cache may hold one that another owner has swept from the database. */
  async #need(sha256: string): Promise<void> {
    if (!(await this.find(sha256))) throw new GrigriError("not-found", `charm ${sha256} has not been uploaded`);
  }
}
