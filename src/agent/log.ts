/** Sends log entries to the controller in batches, and holds a bounded backlog while it is slow or away. */
import { type LogEntry, type LogLevel, longestLogMessage } from "../base/log.ts";
import { count, machineTag } from "../base/names.ts";
import type { Cancel } from "../base/ports.ts";
import type { AgentPorts } from "./ports.ts";
import { cut } from "./text.ts";

const batchDelayMs = 50;
/** Sizes are in characters, and count an entry's other fields as `entryOverhead`. */
const entryOverhead = 128;
const batchLimit = { entries: 1000, size: 2 ** 20 };
const backlogLimit = 4 * 2 ** 20;

type Send = (entries: LogEntry[]) => Promise<unknown>;

const sizeOf = (entry: LogEntry): number => entry.message.length + entryOverhead;

export class AgentLog {
  readonly #entity: string;
  readonly #ports: Pick<AgentPorts, "clock" | "log">;
  readonly #send: Send;
  #batch: LogEntry[] = [];
  #batchSize = 0;
  /** Of all entries not yet acknowledged. */
  #backlog = 0;
  /** By entity. */
  readonly #dropped = new Map<string, number>();
  #cancelTimer: Cancel | undefined;
  #stopped = false;

  constructor(machine: string, ports: Pick<AgentPorts, "clock" | "log">, send: Send) {
    this.#entity = machineTag(machine);
    this.#ports = ports;
    this.#send = send;
  }

  add(entity: string, level: LogLevel, module: string, message: string): void {
    if (this.#stopped) return;
    const entry = this.#entry(entity, level, module, message);
    this.#ports.log(entry);
    if (this.#backlog + sizeOf(entry) > backlogLimit) {
      this.#dropped.set(entity, (this.#dropped.get(entity) ?? 0) + 1);
    } else {
      this.#markDropped();
      this.#append(entry);
      this.#cancelTimer ??= this.#ports.clock.after(batchDelayMs, () => this.flush());
    }
  }

  /** The agent's own words. */
  note(level: LogLevel, message: string): void {
    this.add(this.#entity, level, "juju.agent", message);
  }

  /** For what the controller knows better, such as whether it is there. */
  noteLocally(level: LogLevel, message: string): void {
    this.#ports.log(this.#entry(this.#entity, level, "juju.agent", message));
  }

  flush(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#markDropped();
    this.#sendBatch();
  }

  stop(): void {
    this.#stopped = true;
    this.#cancelTimer?.();
  }

  #entry(entity: string, level: LogLevel, module: string, message: string): LogEntry {
    return { time: this.#ports.clock.now(), entity, level, module, message: cut(message, longestLogMessage) };
  }

  #markDropped(): void {
    for (const [entity, lines] of this.#dropped) {
      const message = `${count(lines, "log line")} not sent to the controller; see /var/log/juju/${entity}.log`;
      this.#append(this.#entry(entity, "WARNING", "juju.agent", message));
    }
    this.#dropped.clear();
  }

  #append(entry: LogEntry): void {
    this.#batch.push(entry);
    this.#batchSize += sizeOf(entry);
    this.#backlog += sizeOf(entry);
    if (this.#batch.length >= batchLimit.entries || this.#batchSize >= batchLimit.size) this.#sendBatch();
  }

  #sendBatch(): void {
    const [entries, size] = [this.#batch, this.#batchSize];
    if (entries.length === 0) return;
    [this.#batch, this.#batchSize] = [[], 0];
    const release = (): void => {
      this.#backlog -= size;
      if (this.#dropped.size > 0) this.flush();
    };
    // A refused batch would be refused again, and is still in the machine's own log.
    this.#send(entries).then(release, release);
  }
}
