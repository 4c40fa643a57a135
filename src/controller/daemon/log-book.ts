import { EventEmitter, once } from "node:events";
import { dirname } from "node:path";
import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import type { Forwarded, LogEntry, ModelLogEntry, StoredEntry } from "../../base/log.ts";
import type { Clock } from "../../base/ports.ts";
import { shortageIn } from "../../host/reserve.ts";
import { removeDatabase } from "../../store/sqlite.ts";
import type { LogQuery, LogSource, Receipt } from "../log-port.ts";
import type { KeptLogs } from "./kept.ts";
import { LogFile } from "./log-file.ts";
import { cutToSize, defaultBounds, entryOverheadBytes, type LogBounds } from "./log-limits.ts";
import { type LogPages, pageSize, readLog } from "./log-reading.ts";
import type { Note } from "./output.ts";

const anyModel = Symbol("any model");
const roomReadingMs = 50;

/** The logs of all models, the oldest of the largest dropped first. A damaged file is replaced, and a failing one costs only logs. */
export class SqliteLogBook implements KeptLogs {
  readonly #path: string;
  readonly #clock: Pick<Clock, "now">;
  readonly #note: Note;
  readonly #bounds: LogBounds;
  /** Emits a model's UUID, and `anyModel`, when that model has new entries. */
  readonly #appended = new EventEmitter().setMaxListeners(0);
  #file: LogFile | undefined;
  /** Kept here so that ids go on rising, and followers keep their place, when the file is emptied or replaced. */
  #lastId = 0;
  #bytesSinceTrim = 0;
  #lastFailure = "";
  /** Models that went while the disk was full, when even a delete takes space. */
  readonly #unforgotten = new Set<string>();
  #room = { at: Number.NEGATIVE_INFINITY, isThere: true };
  #closed = false;

  /** Throws only if a newer release wrote the file. */
  constructor(path: string, clock: Pick<Clock, "now">, note: Note, bounds = defaultBounds) {
    this.#path = path;
    this.#clock = clock;
    this.#note = note;
    this.#bounds = bounds;
    try {
      this.#use(() => {});
    } catch (error) {
      if (hasCode(error, "newer-format")) throw error;
    }
  }

  append(model: string, entries: readonly LogEntry[], receipt?: Receipt): void {
    if (!this.#hasRoom()) return;
    const kept = entries.map(cutToSize);
    this.#attempt((file) => {
      file.insert(model, kept, this.#lastId + 1, this.#clock.now(), receipt);
      this.#lastId += kept.length;
      this.#lastFailure = "";
    });
    for (const { message } of kept) this.#bytesSinceTrim += message.length + entryOverheadBytes;
    if (this.#bytesSinceTrim > this.#bounds.bytes / 256) this.trim();
    this.#appended.emit(model);
    this.#appended.emit(anyModel);
  }

  received(model: string, source: LogSource): number | undefined {
    return this.#attempt((file) => file.received(model, source));
  }

  get failure(): string | undefined {
    this.#hasRoom();
    return this.#lastFailure || undefined;
  }

  forwarded(model: string): Forwarded {
    return this.#use((file) => file.forwarded(model));
  }

  advance(model: string, to: Forwarded): void {
    this.#use((file) => file.advance(model, to));
  }

  unforwardedSince(model: string): number | undefined {
    return this.#attempt((file) => file.unforwardedSince(model)) || undefined;
  }

  pageAfter(model: string, after: number): StoredEntry[] {
    return this.#use((file) => file.page(model, { after, upTo: this.#lastId, size: pageSize }));
  }

  async grown(model: string | null, signal: AbortSignal): Promise<void> {
    await once(this.#appended, model ?? anyModel, { signal }).catch(() => {});
  }

  async *read(query: LogQuery, signal: AbortSignal): AsyncGenerator<readonly ModelLogEntry[]> {
    const pages: LogPages = {
      lastId: () => this.#lastId,
      page: (model, range) => this.#use((file) => file.page(model, range)),
      grown: (model) => this.grown(model, signal),
    };
    yield* readLog(pages, this.#use(pages.lastId), query, signal);
  }

  forget(model: string): void {
    if (this.#hasRoom()) this.#attempt((file) => file.forget(model));
    else this.#unforgotten.add(model);
  }

  forgetMachine(model: string, machine: string): void {
    this.#attempt((file) => file.forgetMachine(model, machine));
  }

  trim(): void {
    this.#bytesSinceTrim = 0;
    if (!this.#hasRoom()) return;
    this.#attempt((file) => {
      for (const model of this.#unforgotten) file.forget(model);
      this.#unforgotten.clear();
      file.dropOlderThan(this.#clock.now() - this.#bounds.ageMs);
      file.shrinkTo(this.#bounds.bytes);
    });
  }

  close(): void {
    this.#closed = true;
    this.#closeFile();
  }

  /** What is left of a full disk is for the model. */
  #hasRoom(): boolean {
    if (performance.now() - this.#room.at < roomReadingMs) return this.#room.isThere;
    const isThere = !shortageIn(dirname(this.#path));
    if (isThere !== this.#room.isThere) {
      this.#lastFailure = isThere ? "" : "the disk is full";
      this.#note(
        isThere ? "the disk has room again" : "the disk is full: changes are refused, and logs are being lost",
      );
    }
    this.#room = { at: performance.now(), isThere };
    return isThere;
  }

  #attempt<T>(work: (file: LogFile) => T): T | undefined {
    try {
      return this.#use(work);
    } catch {
      // Already noted.
      return undefined;
    }
  }

  #use<T>(work: (file: LogFile) => T, mayReplace = true): T {
    if (this.#closed) throw new GrigriError("unavailable", "the controller is stopping");
    try {
      this.#file ??= this.#open();
      return work(this.#file);
    } catch (cause) {
      this.#closeFile();
      if (hasCode(cause, "newer-format")) throw cause;
      const detail = describeError(cause);
      if (mayReplace && /malformed|not a database|no such table|unsupported file format/.test(detail)) {
        this.#note(`replacing ${this.#path}, which is damaged: ${detail}`);
        removeDatabase(this.#path);
        return this.#use(work, false);
      }
      if (detail !== this.#lastFailure) this.#note(`logs are being lost: ${detail}`);
      this.#lastFailure = detail;
      throw new GrigriError("storage-failed", `cannot use ${this.#path}`, { cause, detail });
    }
  }

  #open(): LogFile {
    this.#file = new LogFile(this.#path);
    this.#lastId = Math.max(this.#lastId, this.#file.highestId());
    return this.#file;
  }

  #closeFile(): void {
    this.#file?.close();
    this.#file = undefined;
  }
}
