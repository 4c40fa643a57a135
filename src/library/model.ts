import type { Problem } from "../base/errors.ts";
import type { LogEntry } from "../base/log.ts";
import type { Values } from "../base/tasks.ts";
import { destroyModel, forgetModel, type RemovalReport, type Teardown } from "../client/destroy-model.ts";
import type { KnownModel } from "../client/files.ts";
import { follow, followLog } from "../client/follow.ts";
import { waitForTasks } from "../client/tasks.ts";
import { defaultWaitMs, settle } from "../client/wait.ts";
import type { Call, CallParams, StreamParams } from "../protocol/operations.ts";
import type { CallResults, Changed } from "../protocol/results.ts";
import type { StatusDocument } from "../protocol/status.ts";
import type { OperationReport } from "../protocol/tasks.ts";
import type { Context } from "./context.ts";
import { asText, type DeployOptions, deploy, type Settings } from "./deploy.ts";

/** The operations that act on one model. */
export type ModelCall = { [C in Call]: "model" extends keyof CallParams<C> ? C : never }[Call];
export type ModelParams<C extends ModelCall> = Omit<CallParams<C>, "model">;

type WorkloadStatus = "active" | "blocked" | "waiting" | "maintenance" | "unknown";

/** One model, by its UUID: another that later takes its name is never touched. */
export class Model {
  readonly name: string;
  readonly owner: string;
  readonly uuid: string;
  readonly #context: Context;

  /** @internal */
  constructor(context: Context, { name, owner, uuid }: KnownModel) {
    this.#context = context;
    this.name = name;
    this.owner = owner;
    this.uuid = uuid;
  }

  /** Any operation on this model, such as `add-unit` or `expose`. */
  call<C extends ModelCall>(name: C, params: ModelParams<C>): Promise<CallResults[C]> {
    return this.#context.connection.call(name, { ...params, model: this.uuid } as CallParams<C>);
  }

  /** A charm or bundle: a path that starts with `.` or `/`, a file URL, or a name in Charmhub. It does not wait. */
  deploy(source: string | URL, options: DeployOptions = {}): Promise<Changed> {
    return deploy(this.#context, this.uuid, source, options);
  }

  /** Each end is `APP` or `APP:ENDPOINT`. */
  integrate(one: string, other: string): Promise<Changed> {
    return this.call("integrate", { ends: [one, other] });
  }

  configure(application: string, settings: Settings): Promise<Changed> {
    return this.call("set-config", { application, set: asText(settings) });
  }

  /**
   * Until no hook is running or due, and with `statuses`, every unit has one of them. Rejects as `hook-failed`, or after
   * ten minutes as `timeout`. Resolves with the units that are not active.
   */
  wait({
    statuses = [],
    timeoutMs = defaultWaitMs,
  }: {
    statuses?: WorkloadStatus[];
    timeoutMs?: number;
  } = {}): Promise<Problem[]> {
    const { connection, reporter } = this.#context;
    return settle(
      connection,
      { model: this.uuid, statuses },
      { timeoutMs, progress: reporter.progress, name: this.name },
    );
  }

  /** What `grigri status --format json` prints. */
  async status(): Promise<StatusDocument> {
    return (await this.call("status", {})).status;
  }

  /** The status now, and after each change. It outlasts a restart of the controller. */
  async *watch(signal?: AbortSignal): AsyncIterable<StatusDocument> {
    const reports = follow(this.#context.connection, "watch-status", () => ({ model: this.uuid }), { signal });
    for await (const { status } of reports) yield status;
  }

  /** Follows the log, with no line lost or doubled across a restart of the controller. */
  async *log(
    filter: Omit<StreamParams<"debug-log">, "model" | "follow"> = {},
    signal?: AbortSignal,
  ): AsyncIterable<LogEntry> {
    for await (const entries of followLog(this.#context.connection, { ...filter, model: this.uuid }, { signal }))
      yield* entries;
  }

  /** Runs an action on units such as `db/0` or `db/leader`, and waits. An action that fails resolves too: see `status`. */
  async run(
    units: string | readonly string[],
    action: string,
    params: Values = {},
    { timeoutMs = defaultWaitMs }: { timeoutMs?: number } = {},
  ): Promise<OperationReport> {
    const { id } = await this.call("run", { units: [units].flat(), action, params });
    return waitForTasks(this.#context.connection, { model: this.uuid, id, of: "operation" }, { timeoutMs });
  }

  /** Resolves once the cloud holds nothing of it. Rejects as `leftovers` if something cannot be removed. */
  async destroy(options: Teardown = {}): Promise<RemovalReport> {
    const { files, connection, reporter } = this.#context;
    const report = await destroyModel(files, connection, this, options, reporter);
    forgetModel(files, connection, this);
    return { notes: report?.notes ?? [], abandoned: report?.abandoned ?? [] };
  }
}
