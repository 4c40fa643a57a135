/** The log book behind each model's `logging-config`, which is read as each line arrives, so a change counts at once. */
import { type LogEntry, type LogLevel, lossModule, type ModelLogEntry } from "../base/log.ts";
import { defaultLoggingConfig, LoggingConfig } from "../base/log-config.ts";
import type { Clock } from "../base/ports.ts";
import { providerModule } from "../engine/narration.ts";
import type { ModelRow } from "../model/entities.ts";
import { setting } from "../model/model-config.ts";
import type { World } from "../model/world.ts";
import type { LogBook, LogQuery, LogSource, Receipt } from "./log-port.ts";

export class ModelLogs implements LogBook {
  readonly #book: LogBook;
  readonly #models: World["tables"]["models"];
  readonly #clock: Pick<Clock, "now" | "soon">;
  /** A model's settings are replaced whole when one changes, so nothing here goes stale. */
  readonly #parsed = new WeakMap<ModelRow["config"], LoggingConfig>();
  /** The controller's own lines of this turn, by model. Each hook has one, and they share a write. */
  readonly #unwritten = new Map<string, LogEntry[]>();
  #home: string | undefined;

  constructor(book: LogBook, world: World, clock: Pick<Clock, "now" | "soon">) {
    this.#book = book;
    this.#models = world.tables.models;
    this.#clock = clock;
  }

  append(uuid: string, entries: readonly LogEntry[], receipt?: Receipt): void {
    const model = this.#models.get(uuid);
    const kept = entries.filter(({ level, module }) => model && this.#keeps(model, level, module));
    this.flush();
    if (kept.length > 0 || (model && receipt)) this.#book.append(uuid, kept, receipt);
  }

  received(uuid: string, source: LogSource): number | undefined {
    return this.#book.received?.(uuid, source);
  }

  flushed(): Promise<void> | undefined {
    return this.#book.flushed?.();
  }

  /** The controller's own words, about a model or about none. */
  write(uuid: string | undefined, level: LogLevel, module: string, message: string): void {
    const own = this.#models.get(uuid ?? "");
    if (own) this.#writeTo(own, level, module, message);
    // A model's log goes with it, so its last words are the controller's. As in Juju, so are a cloud's.
    if (own && (own.isController || !module.startsWith(providerModule))) return;
    this.#home ??= this.#models.find((row) => row.isController)?.uuid;
    const home = this.#models.get(this.#home ?? "");
    if (home) this.#writeTo(home, level, module, own ? `model "${own.name}": ${message}` : message);
  }

  read(query: LogQuery, signal: AbortSignal): AsyncIterable<readonly ModelLogEntry[]> {
    this.flush();
    return this.#book.read(query, signal);
  }

  forget(uuid: string): void {
    this.#unwritten.delete(uuid);
    this.#book.forget(uuid);
  }

  flush(): void {
    for (const [uuid, entries] of this.#unwritten) this.#book.append(uuid, entries);
    this.#unwritten.clear();
  }

  #writeTo(model: ModelRow, level: LogLevel, module: string, message: string): void {
    if (!this.#keeps(model, level, module)) return;
    if (this.#unwritten.size === 0) this.#clock.soon(() => this.flush());
    const entries = this.#unwritten.get(model.uuid) ?? [];
    entries.push({ time: this.#clock.now(), entity: "controller-0", level, module, message });
    this.#unwritten.set(model.uuid, entries);
  }

  #keeps(model: ModelRow, level: LogLevel, module: string): boolean {
    let config = this.#parsed.get(model.config);
    if (!config) {
      config = readStored(setting(model, "logging-config"));
      this.#parsed.set(model.config, config);
    }
    return module === lossModule || config.keeps(level, module);
  }
}

/** An older release stored the setting unchecked, and logging must never throw. */
function readStored(text: string): LoggingConfig {
  try {
    return new LoggingConfig(text);
  } catch {
    return new LoggingConfig(defaultLoggingConfig);
  }
}
