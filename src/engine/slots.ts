import { hostOf } from "../base/names.ts";
import type { AttemptRow, RunRow } from "../model/entities.ts";
import { isOnCloud } from "../model/machines.ts";
import type { Change, Model } from "../model/world.ts";
import type { Slot } from "../plan/step.ts";

type Taken = Slot & Readonly<{ site: string; machine: string }>;

/** An index of the boots and installs at each site, over all models. It is derived from rows, and stores nothing. */
export class Slots {
  readonly #taken = new Map<string, Taken>();

  /** Those that compete with this machine's. */
  beside(model: Model, machine: string): Slot[] {
    const site = siteOf(model, machine);
    return [...this.#taken.values()].filter((slot) => slot.site === site);
  }

  load(model: Model): void {
    for (const attempt of model.attempts.all()) this.#boot(model, attempt.name, attempt);
    for (const run of model.runs.all()) this.#install(model, run.machine, run);
  }

  /** Returns the machine whose slot the change has freed, if any. */
  follow(model: Model, change: Change): string | undefined {
    if (change.table === "attempts") return this.#boot(model, change.key, change.after);
    return change.table === "runs" ? this.#install(model, change.key, change.after) : undefined;
  }

  forget(modelUuid: string): void {
    for (const id of this.#taken.keys()) if (id.startsWith(modelUuid)) this.#taken.delete(id);
  }

  #boot(model: Model, name: string, attempt: AttemptRow | undefined): string | undefined {
    const machine = attempt?.mark.machine ?? "";
    return this.#set(model, `boot ${name}`, machine, `machine ${machine}`, attempt?.startedAt ?? undefined);
  }

  #install(model: Model, machine: string, run: RunRow | undefined): string | undefined {
    const takenAt = run?.delivery.hook.kind === "install" ? run.startedAt : undefined;
    return this.#set(model, `install ${machine}`, machine, `${run?.unit}`, takenAt);
  }

  #set(model: Model, name: string, machine: string, holder: string, takenAt: number | undefined): string | undefined {
    const id = `${model.row.uuid} ${name}`;
    if (takenAt !== undefined) {
      this.#taken.set(id, { holder: `${holder} of ${model.row.name}`, takenAt, machine, site: siteOf(model, machine) });
      return undefined;
    }
    const freed = this.#taken.get(id);
    this.#taken.delete(id);
    return freed?.machine;
  }
}

function siteOf({ row, machines }: Model, id: string): string {
  const machine = machines.get(id);
  return !machine || isOnCloud(machine) ? row.cloud : `${row.uuid} ${hostOf(id) ?? `${id} itself`}`;
}
