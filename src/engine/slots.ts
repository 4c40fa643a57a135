import type { AttemptRow, RunRow } from "../model/entities.ts";
import type { Change, Model } from "../model/world.ts";
import type { Slot } from "../plan/step.ts";

/** An index of the boots and installs on each cloud, over all models. It is derived from rows, and stores nothing. */
export class Slots {
  readonly #byCloud = new Map<string, Map<string, Slot>>();

  on(cloud: string): Iterable<Slot> {
    return this.#byCloud.get(cloud)?.values() ?? [];
  }

  load(model: Model): void {
    for (const attempt of model.attempts.all()) this.#boot(model, attempt.name, attempt);
    for (const run of model.runs.all()) this.#install(model, run.machine, run);
  }

  /** Returns whether the change freed a slot. */
  follow(model: Model, change: Change): boolean {
    if (change.table === "attempts") return this.#boot(model, change.key, change.after);
    return change.table === "runs" && this.#install(model, change.key, change.after);
  }

  forget(modelUuid: string): void {
    for (const slots of this.#byCloud.values())
      for (const id of slots.keys()) if (id.startsWith(modelUuid)) slots.delete(id);
  }

  #boot(model: Model, name: string, attempt: AttemptRow | undefined): boolean {
    const takenAt = attempt?.startedAt ?? undefined;
    return this.#set(model, `boot ${name}`, `machine ${attempt?.machine}`, takenAt);
  }

  #install(model: Model, machine: string, run: RunRow | undefined): boolean {
    const takenAt = run?.delivery.hook.kind === "install" ? run.startedAt : undefined;
    return this.#set(model, `install ${machine}`, `${run?.unit}`, takenAt);
  }

  #set({ row }: Model, name: string, holder: string, takenAt: number | undefined): boolean {
    const id = `${row.uuid} ${name}`;
    const slots = this.#byCloud.get(row.cloud) ?? new Map<string, Slot>();
    if (takenAt === undefined) return slots.delete(id);
    this.#byCloud.set(row.cloud, slots.set(id, { holder: `${holder} of ${row.name}`, takenAt }));
    return false;
  }
}
