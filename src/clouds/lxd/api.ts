/** LXD's envelopes and background operations, in the shapes of LXD 5.0 to 6 and of Incus. */
import { setTimeout as pause } from "node:timers/promises";
import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import * as is from "../shape.ts";
import { parseObject, segment } from "../words.ts";
import type { Carrier, Reply } from "./http.ts";
import { type Operation, operationRecord } from "./shapes.ts";

export interface Call {
  /** Completes "cannot ...". */
  readonly doing: string;
  readonly method?: "POST" | "PUT" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Strings;
  readonly headers?: Strings;
  /** Bytes go as they are, and anything else as JSON. */
  readonly body?: object;
  /** For the exchange, and again for any operation that it starts. */
  readonly timeoutMs?: number;
  readonly mostBytes?: number;
}

const envelopeShape = is.record({
  type: is.such<string>("one of LXD's", (value) => value === "sync" || value === "async" || value === "error"),
  metadata: is.anything,
  error: is.loose(is.text, undefined),
  error_code: is.optional(is.number),
});

const defaults = { timeoutMs: 30_000, mostBytes: 256 * 2 ** 20 };
/** Each wait is short, so that a server that has died is noticed long before a slow operation's deadline. */
const waitSeconds = 15;
export const lookEveryMs = 200;

/** The server answered the request itself with an error, and so started no operation. */
export class Rejection extends GrigriError {
  readonly status: number;

  constructor(doing: string, status: number, words: string | undefined, client: string) {
    // These two get a 403 whoever asks.
    const forbidden = (status === 401 || status === 403) && !/is evacuated|standby replica/.test(words ?? "");
    super(forbidden ? "unauthorized" : "cloud-failed", `cannot ${doing}`, {
      detail: words,
      hint: forbidden
        ? `check what this credential may do, with "${client} config trust list" on the server`
        : undefined,
    });
    this.status = status;
  }
}

/** The operation is over, so nothing more will come of it. */
class FailedOperation extends GrigriError {
  constructor(doing: string, words: string | undefined) {
    super("cloud-failed", `cannot ${doing}`, { detail: words });
  }
}

/** Incus 6.0.4 passes on its database's words. LXD says "busy" while the holder of the name is still being made. */
export function isNameTaken({ detail = "" }: GrigriError): boolean {
  return /already exists|unique constraint failed|instance is busy/i.test(detail);
}

/** Whether a create that failed has left nothing, and never will. `find` looks for what it was to make. */
export async function leftNothing(error: unknown, clustered: boolean, find: () => Promise<unknown>): Promise<boolean> {
  if (error instanceof FailedOperation) return !clustered && !(await find());
  // In a cluster, a 500 may stand for a request that was passed on to a member and never answered.
  return error instanceof Rejection && (error.status < 500 || !clustered);
}

/** For `catch`: turns these statuses into undefined. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Rejection && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** A template tag for URL paths, in which each value stays one segment. */
export function route(fixed: TemplateStringsArray, ...values: string[]): string {
  return String.raw(fixed, ...values.map(segment));
}

export class Api {
  readonly transport: Carrier;
  readonly project: string;
  /** The server's own command line, for hints. `checkServer` finds out which it is. */
  client: "lxc" | "incus" = "lxc";

  constructor(transport: Carrier, project: string) {
    this.transport = transport;
    this.project = project;
  }

  /** For a hint: a command that acts in this project. */
  command(...words: string[]): string {
    return [this.client, ...words, ...(this.project === "default" ? [] : ["--project", this.project])].join(" ");
  }

  async get<T>(shape: is.Shape<T>, doing: string, path: string, query: Strings = {}): Promise<T> {
    return (await this.read(shape, { doing, path, query })).value;
  }

  async read<T>(shape: is.Shape<T>, call: Call): Promise<{ value: T; reply: Reply }> {
    const reply = await this.#send(call);
    return { value: this.#conform(shape, call, this.#open(call, reply).metadata), reply };
  }

  /** A collection, in full. */
  list<T>(item: is.Shape<T>, doing: string, path: string, query: Strings = {}): Promise<T[]> {
    return this.get(is.listOf(item), doing, path, { recursion: "1", ...query });
  }

  /** For a reply that is a file, and has no envelope unless it is an error. */
  async download(call: Call): Promise<Reply> {
    const reply = await this.#send(call);
    // The end of an empty file is a range that cannot be had.
    if (reply.status === 416) return { ...reply, body: Buffer.alloc(0) };
    if (reply.status >= 300) this.#open(call, reply);
    return reply;
  }

  /** Makes a change and sees it through. */
  async change(call: Call): Promise<void> {
    const operation = await this.attempt(call);
    if (operation && operation.status_code !== 200) throw new FailedOperation(call.doing, operation.err);
  }

  /** Any call may start an operation. Resolves to it once it has ended, well or not. */
  async attempt(call: Call): Promise<Operation | undefined> {
    const { type, metadata } = this.#open(call, await this.#send(call));
    if (type !== "async") return undefined;
    const { doing, timeoutMs = defaults.timeoutMs } = call;
    const deadline = performance.now() + timeoutMs;
    const { id } = this.#conform(is.record({ id: is.id }), call, metadata);
    let operation: Operation;
    // The first reply may show it ended, but not yet why.
    do {
      if (performance.now() > deadline) {
        throw new GrigriError("timeout", `cannot ${doing}: LXD is still at it after ${formatDuration(timeoutMs)}`, {
          hint: `see "${this.command("operation list")}" on the server`,
        });
      }
      operation = await this.#wait(doing, id);
      // A wait may end at once: LXD 6 keeps the operations of a member that has died, and fails each wait for them.
      if (operation.status_code < 200) await pause(lookEveryMs);
    } while (operation.status_code < 200);
    return operation;
  }

  async #wait(doing: string, id: string): Promise<Operation> {
    const path = route`/1.0/operations/${id}`;
    try {
      return await this.get(operationRecord, doing, `${path}/wait`, { timeout: `${waitSeconds}` });
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      // Newer LXD gives an error both when the operation fails and when the wait runs out. The operation says which.
      const operation = await this.get(operationRecord, doing, path).catch(() => undefined);
      if (operation) return operation;
      throw new GrigriError("cloud-failed", `cannot ${doing}: LXD cannot say how that ended`, {
        detail: error.detail,
      });
    }
  }

  #send({ doing, method, path, query, headers, body, timeoutMs, mostBytes }: Call): Promise<Reply> {
    const isBytes = body instanceof Uint8Array;
    return this.transport.exchange({
      method: method ?? "GET",
      path: `${path}?${new URLSearchParams({ ...(!query?.["all-projects"] && { project: this.project }), ...query })}`,
      headers: {
        ...(body && { "content-type": isBytes ? "application/octet-stream" : "application/json" }),
        ...headers,
      },
      body: isBytes ? body : toJson(doing, body),
      timeoutMs: timeoutMs ?? defaults.timeoutMs,
      mostBytes: mostBytes ?? defaults.mostBytes,
    });
  }

  #open(call: Call, { status, body }: Reply): is.Shaped<typeof envelopeShape> {
    const envelope = is.loose(envelopeShape, undefined)(parseObject(body.toString()));
    if (envelope?.type === "error")
      throw new Rejection(call.doing, envelope.error_code || status, envelope.error, this.client);
    if (envelope && status < 300) return envelope;
    throw this.#notLxd(call, `HTTP ${status}, ${body.length} bytes`);
  }

  #conform<T>(shape: is.Shape<T>, call: Call, metadata: unknown): T {
    return is.conform(shape, metadata, (detail) => this.#notLxd(call, detail));
  }

  #notLxd({ doing }: Call, detail: string): GrigriError {
    return new GrigriError("cloud-failed", `cannot ${doing}: the reply from ${this.transport.name} is not LXD's`, {
      detail,
      hint: "check the cloud's endpoint",
    });
  }
}

/** A record is sent back with the fields that we do not know, and JSON is read to a greater depth than it is written. */
function toJson(doing: string, body: object | undefined): string {
  try {
    return JSON.stringify(body);
  } catch (cause) {
    throw new GrigriError("cloud-refused", `cannot ${doing}: its record is nested too deeply`, { cause });
  }
}
