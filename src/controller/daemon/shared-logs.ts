/** The log book in PostgreSQL. Appends gather in memory and share a commit, and a failing database costs only logs. */
import { EventEmitter, once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Forwarded, LogEntry, ModelLogEntry, StoredEntry } from "../../base/log.ts";
import type { Clock } from "../../base/ports.ts";
import * as tables from "../../store/postgres/logs.ts";
import type { Tenure, Writer } from "../../store/postgres/tenure.ts";
import type { LogQuery, LogSource, Receipt } from "../log-port.ts";
import type { KeptLogs } from "./kept.ts";
import { cutToSize, defaultBounds, entryOverheadBytes, type LogBounds, mostReceipts } from "./log-limits.ts";
import { type LogPages, pageSize, readLog } from "./log-reading.ts";
import type { Note } from "./output.ts";

const gatherMs = 20;
const retryMs = 500;
/** Of entries that wait for the database. Later ones are lost. */
export const mostWaitingBytes = 16 * 2 ** 20;
const anyModel = Symbol("any model");

class Batch {
  rows: tables.LogRow[] = [];
  bytes = 0;
  /** By model and machine. */
  readonly receipts = new Map<string, tables.Receipts>();
  readonly forgotten = new Set<string>();
  settle = (): void => {};
  /** After its first try, however that went. */
  readonly tried = new Promise<void>((resolve) => {
    this.settle = resolve;
  });
}

export class SharedLogBook implements KeptLogs {
  readonly #writer: Writer;
  readonly #clock: Pick<Clock, "now">;
  readonly #note: Note;
  readonly #bounds: LogBounds;
  readonly #pages: LogPages;
  /** Emits a model's UUID, and `anyModel`, when that model has new entries in the database. */
  readonly #appended = new EventEmitter().setMaxListeners(0);
  readonly #receipts = new Map<string, tables.Receipts>();
  readonly #unforwardedSince = new Map<string, number | null>();
  readonly #release: () => void;
  #gathering: Batch | undefined;
  #writing: Batch | undefined;
  #flushing: Promise<void> | undefined;
  #lastGiven = 0;
  #lastStored = 0;
  #bytesSinceTrim = 0;
  #failure: string | undefined;
  #closed = false;

  constructor(tenure: Tenure, clock: Pick<Clock, "now">, note: Note, bounds = defaultBounds) {
    const reader = tenure.writer("log-reads");
    this.#writer = tenure.writer("logs");
    this.#clock = clock;
    this.#note = note;
    this.#bounds = bounds;
    this.#pages = {
      lastId: () => this.#lastStored,
      page: (model, range) => reader.read((session) => tables.pageOfLogs(session, model, range)),
      grown: (model, signal) => this.grown(model, signal),
    };
    this.#release = () => {
      this.#closed = true;
      for (const each of [reader, this.#writer]) each.close();
    };
    tenure.lost.addEventListener("abort", this.#release);
  }

  /** Once, before any other use. */
  async open(): Promise<this> {
    await this.#writer.write(async (session) => {
      this.#lastGiven = this.#lastStored = await tables.lastLogId(session);
      for (const row of await tables.readReceipts(session)) this.#receipts.set(`${row.model} ${row.machine}`, row);
    });
    return this;
  }

  get failure(): string | undefined {
    return this.#failure;
  }

  append(model: string, entries: readonly LogEntry[], receipt?: Receipt): void {
    const batch = this.#gather();
    if (batch.bytes > mostWaitingBytes) {
      this.#fail(this.#failure ?? "they come faster than the database takes them");
      return;
    }
    const stored = this.#clock.now();
    for (const entry of entries.map(cutToSize)) {
      batch.rows.push({ ...entry, id: ++this.#lastGiven, model, stored });
      batch.bytes += entry.message.length + entryOverheadBytes;
    }
    if (!receipt) return;
    const { machine, stream, received } = receipt;
    const others = this.#streams(model, machine).filter(([name]) => name !== stream);
    this.#keep({ model, machine, streams: [...others, [stream, received] as const].slice(-mostReceipts) });
  }

  received(model: string, { machine, stream }: LogSource): number {
    return this.#streams(model, machine).find(([name]) => name === stream)?.[1] ?? 0;
  }

  flushed(): Promise<void> {
    return (this.#failure ? undefined : (this.#gathering ?? this.#writing)?.tried) ?? Promise.resolve();
  }

  async *read(query: LogQuery, signal: AbortSignal): AsyncGenerator<readonly ModelLogEntry[]> {
    const last = this.#lastGiven;
    await this.flushed();
    if (this.#closed) throw new GrigriError("unavailable", "the controller is stopping");
    yield* readLog(this.#pages, Math.min(last, this.#lastStored), query, signal);
  }

  async grown(model: string | null, signal: AbortSignal): Promise<void> {
    await once(this.#appended, model ?? anyModel, { signal }).catch(() => {});
  }

  /** If it is empty, the caller may wait for `grown` and miss nothing. */
  async pageAfter(model: string, after: number): Promise<StoredEntry[]> {
    for (;;) {
      const upTo = this.#lastStored;
      const page = await this.#pages.page(model, { after, upTo, size: pageSize });
      if (page.length > 0 || upTo === this.#lastStored) return page;
    }
  }

  async forwarded(model: string): Promise<Forwarded> {
    const { since, ...forwarded } = await this.#writer.write((session) => tables.forwardingOf(session, model));
    this.#unforwardedSince.set(model, since);
    return forwarded;
  }

  async advance(model: string, to: Forwarded): Promise<void> {
    await this.#writer.write((session) => tables.advanceForwarding(session, model, to));
    await this.forwarded(model);
  }

  /** As of the forwarder's last try. */
  unforwardedSince(model: string): number | undefined {
    return this.#unforwardedSince.get(model) ?? undefined;
  }

  forget(model: string): void {
    const batch = this.#gather();
    batch.forgotten.add(model);
    batch.rows = batch.rows.filter((row) => row.model !== model);
    this.#unforwardedSince.delete(model);
    for (const receipts of [this.#receipts, batch.receipts])
      for (const [key, row] of receipts) if (row.model === model) receipts.delete(key);
  }

  forgetMachine(model: string, machine: string): void {
    if (this.#streams(model, machine).length > 0) this.#keep({ model, machine, streams: [] });
  }

  trim(): void {
    this.#bytesSinceTrim = Number.POSITIVE_INFINITY;
    this.#gather();
  }

  async close(): Promise<void> {
    await this.flushed();
    this.#release();
  }

  #streams(model: string, machine: string): tables.Receipts["streams"] {
    return this.#receipts.get(`${model} ${machine}`)?.streams ?? [];
  }

  #keep(receipts: tables.Receipts): void {
    const key = `${receipts.model} ${receipts.machine}`;
    this.#gather().receipts.set(key, receipts);
    if (receipts.streams.length > 0) this.#receipts.set(key, receipts);
    else this.#receipts.delete(key);
  }

  #gather(): Batch {
    this.#gathering ??= new Batch();
    this.#flushing ??= this.#flush();
    return this.#gathering;
  }

  async #flush(): Promise<void> {
    await pause(gatherMs);
    while (this.#writing || this.#gathering) {
      if (!this.#writing) [this.#writing, this.#gathering] = [this.#gathering, undefined];
      const batch = this.#writing as Batch;
      try {
        await this.#write(batch);
        [this.#writing, this.#failure] = [undefined, undefined];
      } catch (error) {
        if (this.#closed) this.#writing = undefined;
        else this.#fail(describeError(error));
        this.#gathering?.settle();
      }
      batch.settle();
      await pause(this.#writing ? retryMs : gatherMs);
    }
    this.#flushing = undefined;
  }

  /** It can be repeated. */
  async #write({ rows, bytes, receipts, forgotten }: Batch): Promise<void> {
    await this.#writer.write(async (session) => {
      for (const model of forgotten) await tables.forgetLogs(session, model);
      await tables.insertLogs(session, rows);
      await tables.saveReceipts(session, [...receipts.values()]);
    });
    this.#lastStored = rows.at(-1)?.id ?? this.#lastStored;
    for (const model of new Set(rows.map((row) => row.model))) this.#appended.emit(model);
    this.#appended.emit(anyModel);
    this.#bytesSinceTrim += bytes;
    if (this.#bytesSinceTrim <= this.#bounds.bytes / 256) return;
    const oldest = this.#clock.now() - this.#bounds.ageMs;
    await this.#writer.write(async (session) => {
      while (await tables.trimLogs(session, oldest, this.#bounds.bytes));
    });
    this.#bytesSinceTrim = 0;
  }

  #fail(why: string): void {
    if (why !== this.#failure) this.#note(`logs cannot be stored: ${why}`);
    this.#failure = why;
  }
}
