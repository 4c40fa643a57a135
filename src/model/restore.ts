/** The changes that make state from a backup safe to run: a new epoch, and numbers that nothing has had. */
import type { Mark } from "../base/instances.ts";
import { isOver } from "../base/tasks.ts";
import { recordStray } from "./machines.ts";
import { restoreOf } from "./restore-rows.ts";
import { dropTask } from "./tasks.ts";
import { type Model, type Moment, nextNumber, type World } from "./world.ts";

/** What is known of the time since the backup. */
export interface Later {
  readonly epoch: number;
  /** The highest machine or unit number that is known to have been given out. */
  readonly number: number;
}

/** How far a sequence skips. People read most of these numbers, so only those that grow by themselves skip far. */
const shortSkip = 1000;
const longSkip = 1_000_000;
const busySequences = ["task", "firewall"];

export function laterOf(world: World): Later {
  return { epoch: world.controller.epoch, number: Math.max(0, ...world.models().map(highestNumber)) };
}

function highestNumber({ counters }: Model): number {
  const read = counters.all().filter(({ name }) => name !== "run" && !busySequences.includes(name));
  return read.reduce((highest, { next }) => Math.max(highest, next), 0);
}

/** Epochs and run ids follow the clock, so that they also pass those of an earlier restore that has left no record. */
export function startEpoch(world: World, later: Later, at: Moment): number {
  const epoch = Math.max(world.controller.epoch + 1, later.epoch + 1, Math.floor(at.wall / 1000));
  world.tables.controllers.update(world.controller, { epoch });
  // A registration string may have been spent since.
  const { accounts } = world.tables;
  for (const account of accounts.all()) if (account.invitation) accounts.update(account, { invitation: null });
  for (const model of world.models()) {
    const floor = (Math.ceil(Math.max(highestNumber(model), later.number) / shortSkip) + 1) * shortSkip;
    const next = (name: string): number => model.counters.get(name)?.next ?? 0;
    const skipped = new Map([...model.counters.keys(), "machine", "floor"].map((name) => [name, floor]));
    for (const name of busySequences) skipped.set(name, next(name) + (floor / shortSkip) * longSkip);
    skipped.set("run", Math.max(next("run") + longSkip, at.wall));
    for (const [name, next] of skipped) model.counters.put({ name, next });

    // A hook may run again, but a task runs at most once, and may have run since.
    for (const run of model.runs.all()) model.runs.update(run, { id: nextNumber(model, "run") });
    for (const task of model.tasks.all())
      if (!isOver(task.status)) dropTask(model, task, "the controller was restored from a backup", at);
    for (const volume of model.volumes.all()) model.volumes.update(volume, { holdsData: true });
    const known = { machines: model.machines.keys(), instances: model.attempts.keys(), volumes: model.volumes.keys() };
    model.restores.put({ epoch, accepted: false, ...known });
  }
  return epoch;
}

/** The old instance leaves the ledger, and is from then on one that the user may harvest. */
export function moveController(world: World, to: { mark: Mark; instanceId: string | null; tokenSha256: string }): void {
  const model = world.model(to.mark.model);
  if (!model) throw new Error("the controller has no model of its own");
  const machine = model.machines.need(to.mark.machine);
  // The other members have been stopped too. Their instances are kept, as strays, and their machines go.
  const others = model.machines
    .all()
    .filter(({ id, purpose }) => id !== machine.id && (purpose === "controller" || purpose === "member"));
  const unplaced = { instance: null, credentialHash: null, facts: null, published: null };
  for (const each of [machine, ...others]) {
    model.machines.update(each, each === machine ? unplaced : { ...unplaced, life: "dying" });
    for (const attempt of model.attempts.where("machine", each.id)) model.attempts.delete(attempt);
  }
  recordStray(model, { mark: to.mark, id: to.instanceId }, { machine: machine.id, tokenHash: to.tokenSha256 });
}

export function acceptRestore(model: Model): void {
  const row = restoreOf(model);
  if (!row || row.accepted) return;
  // An instance whose agent has not been heard from still counts as holding data.
  const instances = row.instances.filter((name) => model.attempts.get(name)?.tokenHash);
  model.restores.update(row, { accepted: true, machines: [], instances, volumes: [] });
  // As after a change of settings, every key is planned again and every agent gets a new assignment.
  model.world.tables.models.put({ ...model.row, config: { ...model.row.config } });
}
