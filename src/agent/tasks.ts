/** Runs the tasks that are assigned, beside the hooks. One that may have begun is never begun again. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import type { AgentParams, Assignment, TaskOutcome, TaskRun } from "../protocol/agent.ts";
import type { Services } from "./execution.ts";
import type { TaskRecord } from "./ports.ts";
import { failedTask, runTask } from "./run-task.ts";

export type ExecRequest = Omit<AgentParams<"exec">, "ticket">;

type Caller = Readonly<{ unit: string | null; resolve(outcome: TaskOutcome): void; reject(error: unknown): void }>;

const interrupted = "its agent or its machine was restarted while it ran, and it is not run again";

export class Tasks {
  readonly #services: Services;
  /** What earlier agents left, until the first assignment says which of it is still wanted. */
  readonly #inherited = new Map<number, Promise<TaskOutcome>>();
  readonly #assigned = new Map<number, Readonly<{ cancel: AbortController; ended: Promise<unknown> }>>();
  /** Each `juju-exec` that is waiting, by its ticket. */
  readonly #callers = new Map<string, Caller>();
  /** The controller's answer to the latest of them. It throttles by answering late, so the next one waits for that. */
  #admitted: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(services: Services) {
    this.#services = services;
    for (const record of services.ports.saved.readTasks()) this.#inherited.set(record.id, this.#recover(record));
  }

  /** Kills those that are no longer listed. The promise resolves when they are gone, and never rejects. */
  keepOnly({ tasks = [], units }: Assignment): Promise<unknown> {
    for (const { unit, reject } of this.#callers.values())
      if (unit !== null && !units.includes(unit)) reject(new GrigriError("not-found", `unit "${unit}" was removed`));
    const unlisted = [...this.#assigned.keys(), ...this.#inherited.keys()].filter(
      (id) => !tasks.some((task) => task.id === id),
    );
    return Promise.all(unlisted.map((id) => this.#drop(id)));
  }

  /** A task that holds the machine lock begins only after `lockFreed`. */
  start(tasks: readonly TaskRun[], lockFreed: Promise<void>): void {
    for (const task of tasks) {
      if (!this.#assigned.has(task.id)) {
        const cancel = new AbortController();
        const ended = this.#inherited.get(task.id) ?? this.#run(task, cancel, lockFreed);
        this.#inherited.delete(task.id);
        this.#assigned.set(task.id, { cancel, ended });
        void ended.then((outcome) => this.#report(task, outcome));
      }
      if (task.aborting) this.#assigned.get(task.id)?.cancel.abort();
    }
  }

  /** For `juju-exec`. The controller queues the command, since it holds the machine lock. */
  exec(request: ExecRequest, gone: AbortSignal): Promise<TaskOutcome> {
    const { ports, link } = this.#services;
    const ticket = ports.random.hex(16);
    return new Promise<TaskOutcome>((resolve, reject) => {
      this.#callers.set(ticket, { unit: request.unit, resolve, reject });
      gone.addEventListener("abort", () => reject(new GrigriError("cancelled", "its caller has gone")));
      const ask = (): unknown => this.#callers.has(ticket) && link.call("exec", { ...request, ticket });
      this.#admitted = this.#admitted.then(ask).catch(reject);
    }).finally(() => this.#callers.delete(ticket));
  }

  stop(): void {
    this.#stopped = true;
    for (const { cancel } of this.#assigned.values()) cancel.abort();
  }

  async #recover(record: TaskRecord): Promise<TaskOutcome> {
    if ("outcome" in record) return record.outcome;
    const { ports, log } = this.#services;
    await ports.runner.kill(record.processes).catch((error) => log.note("ERROR", describeError(error)));
    return failedTask(interrupted);
  }

  async #run(task: TaskRun, cancel: AbortController, lockFreed: Promise<void>): Promise<TaskOutcome> {
    const { ticket } = task;
    await (task.locks ? lockFreed : undefined);
    if (ticket !== undefined && !this.#callers.has(ticket)) return failedTask("its caller has gone");
    const whole = await runTask(task, this.#services, cancel);
    // The output of a `juju-exec` is for its caller alone.
    const outcome = ticket === undefined ? whole : { ...whole, results: {} };
    // A stopped agent writes nothing: its successor may already own the files.
    if (!this.#stopped) this.#save(() => this.#services.ports.saved.writeTask({ version: 1, id: task.id, outcome }));
    return whole;
  }

  async #report({ id, ticket }: TaskRun, whole: TaskOutcome): Promise<void> {
    const { link, log } = this.#services;
    let outcome = ticket === undefined ? whole : { ...whole, results: {} };
    let refusal: string | null = null;
    log.flush();
    for (let failures = 1; this.#assigned.has(id) && !this.#stopped; failures++) {
      try {
        refusal = await link.call("finish-task", { run: id, outcome });
        break;
      } catch (error) {
        if (hasCode(error, "invalid", "too-large")) {
          refusal = `cannot report its result: ${describeError(error)}`;
          outcome = failedTask(refusal);
        }
        if (failures === 1) log.note("WARNING", `cannot report run ${id}: ${describeError(error)}`);
        await link.pause(failures);
      }
    }
    // Only now, so that its caller can count on what it wrote.
    this.#callers.get(ticket ?? "")?.resolve(refusal ? failedTask(refusal, whole.results) : whole);
  }

  async #drop(id: number): Promise<void> {
    const task = this.#assigned.get(id);
    const ended = task?.ended ?? this.#inherited.get(id);
    this.#assigned.delete(id);
    this.#inherited.delete(id);
    task?.cancel.abort();
    await ended;
    if (!this.#stopped) this.#save(() => this.#services.ports.saved.dropTask(id));
  }

  /** The controller can be told all the same. */
  #save(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#services.log.note("WARNING", describeError(error));
    }
  }
}
