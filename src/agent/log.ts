/** Sends log entries to the controller in batches, numbered so that it can tell a repeat, with a bounded backlog. */
import { type LogEntry, type LogLevel, longestLogMessage, lossModule } from "../base/log.ts";
import { count, machineTag } from "../base/names.ts";
import type { Cancel } from "../base/ports.ts";
import { cut } from "../base/text.ts";
import { type LogBatch, LogSpool } from "./log-spool.ts";
import type { AgentPorts } from "./ports.ts";

const batchDelayMs = 50;
/** Sizes are in characters, and count an entry's other fields as `entryOverhead`. */
const entryOverhead = 128;
const batchLimit = { entries: 1000, size: 2 ** 20 };
const backlogLimit = 4 * 2 ** 20;

type Send = (batch: LogBatch) => Promise<unknown>;
type Ports = Pick<AgentPorts, "clock" | "random" | "log" | "logSpool">;

const sizeOf = (entry: LogEntry): number => entry.message.length + entryOverhead;

export class AgentLog {
  readonly #entity: string;
  readonly #ports: Ports;
  readonly #send: Send;
  readonly #spool: LogSpool | undefined;
  /** Each process counts afresh, since a count kept on disk could go back in a power cut. */
  readonly #stream: string;
  #numbered = 0;
  #batch: LogEntry[] = [];
  #batchSize = 0;
  /** Of all entries not yet acknowledged. */
  #backlog = 0;
  /** By entity. */
  readonly #dropped = new Map<string, number>();
  #cancelTimer: Cancel | undefined;
  #stopped = false;

  constructor(machine: string, ports: Ports, send: Send) {
    this.#entity = machineTag(machine);
    this.#ports = ports;
    this.#send = send;
    this.#spool = ports.logSpool && new LogSpool(ports.logSpool);
    this.#stream = ports.random.hex(8);
  }

  /** Sends what the last agent could not. Call it before anything is added. */
  resume(): void {
    const { batches = [], whole = true } = this.#spool?.open() ?? {};
    for (const batch of batches) {
      const size = batch.entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
      this.#backlog += size;
      this.#deliver(batch, size);
    }
    const message = "the agent ended abruptly, so its last log lines may be missing; see /var/log/juju on the machine";
    if (!whole) this.add(this.#entity, "WARNING", lossModule, message);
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
    if (this.#stopped) return;
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#markDropped();
    this.#sendBatch();
  }

  stop(): void {
    if (this.#stopped) return;
    this.flush();
    this.#stopped = true;
    this.#spool?.close();
  }

  #entry(entity: string, level: LogLevel, module: string, message: string): LogEntry {
    return { time: this.#ports.clock.now(), entity, level, module, message: cut(message, longestLogMessage) };
  }

  #markDropped(): void {
    for (const [entity, lines] of this.#dropped) {
      const message = `${count(lines, "log line")} not sent to the controller; see /var/log/juju/${entity}.log`;
      this.#append(this.#entry(entity, "WARNING", lossModule, message));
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
    const batch = { entries, position: { stream: this.#stream, first: this.#numbered } };
    this.#numbered += entries.length;
    this.#spool?.hold(batch);
    this.#deliver(batch, size);
  }

  #deliver(batch: LogBatch, size: number): void {
    const release = (): void => {
      // A stopped agent writes nothing: its successor may already own the spool.
      if (this.#stopped) return;
      this.#spool?.release(batch);
      this.#backlog -= size;
      if (this.#dropped.size > 0) this.flush();
    };
    // A refused batch would be refused again. The controller marks the gap when the next one comes.
    this.#send(batch).then(release, release);
  }
}
