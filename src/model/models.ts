import { groupName } from "../base/firewall.ts";
import { destroyApplication } from "./applications.ts";
import type { ModelRow, Teardown } from "./entities.ts";
import { trustedIn } from "./firewall-record.ts";
import { forgetHistory } from "./status-log.ts";
import { destroyStorage } from "./storage.ts";
import type { StorageFate } from "./storage-rows.ts";
import { destroyMachine } from "./units.ts";
import { type Model, type Moment, modelTableNames, type World } from "./world.ts";

const defaultGraceMs = 60_000;
export const reportsKept = 100;
const notesKept = 1000;
export const mayHaveMade = "may have made resources of its own, which grigri neither knows nor removes";

export function addModel(
  world: World,
  wanted: Omit<ModelRow, "since" | "teardown" | "constraints">,
  at: Moment,
): Model {
  world.tables.models.put({ ...wanted, constraints: "", since: at.wall, teardown: null });
  return world.model(wanted.uuid) as Model;
}

/** Repeating it can only make a teardown more urgent. */
export function destroyModel(
  model: Model,
  how: { force: boolean; abandon: boolean; graceMs?: number | undefined; storage?: StorageFate | undefined },
  at: Moment,
): void {
  const { row, world } = model;
  const teardown: Teardown = {
    startedAt: row.teardown?.startedAt ?? at.steady,
    force: how.force || how.abandon || (row.teardown?.force ?? false),
    abandon: how.abandon || (row.teardown?.abandon ?? false),
    graceMs: how.graceMs ?? row.teardown?.graceMs ?? defaultGraceMs,
    storage: how.storage ?? row.teardown?.storage ?? null,
  };
  world.tables.models.update(row, { teardown, since: row.teardown ? row.since : at.wall });
  if (!row.teardown) {
    openReport(world, row, at);
    for (const name of trustedIn(model, model.trustedRuns.all()))
      noteInReport(model, `"${name}" was trusted with the cloud's credential, and ${mayHaveMade}`);
  }
  const fate = teardown.storage;
  if (fate) for (const storage of model.storage.all()) destroyStorage(model, storage, fate);
  for (const application of model.applications.all()) destroyApplication(model, application, teardown.force);
  for (const machine of model.machines.all()) {
    if (machine.purpose !== "controller")
      destroyMachine(model, machine, { force: teardown.force, keepInstance: false });
  }
}

function openReport(world: World, model: ModelRow, at: Moment): void {
  const { reports, models } = world.tables;
  const finished = reports.all().filter((report) => !models.get(report.model));
  for (const old of finished.sort((a, b) => b.since - a.since).slice(reportsKept)) reports.delete(old);
  reports.put({ model: model.uuid, name: model.name, since: at.wall, notes: [], abandoned: [] });
}

/** Adds a line to the final report, if the model is being torn down. */
export function noteInReport(model: Model, note: string): void {
  const { reports } = model.world.tables;
  const report = reports.get(model.row.uuid);
  if (!report || report.notes.length > notesKept) return;
  const line = report.notes.length === notesKept ? `more follows in the log: only ${notesKept} notes are kept` : note;
  reports.update(report, { notes: [...report.notes, line] });
}

/** Drops every row of the model. Only records and disowned attempts are left by then, unless it is abandoned. */
export function removeModel(model: Model): void {
  for (const { kind, entity } of model.statusLogs.all()) forgetHistory(model, kind, entity);
  for (const name of modelTableNames.toReversed()) model[name].clear();
  const { row, cloud, world } = model;
  const { models, clouds } = world.tables;
  models.delete(row);
  // A dying controller keeps every place, for its client to check once more.
  if (world.controller.life === "alive" && !models.first("cloud", cloud.id)) clouds.delete(cloud);
}

/** Gives up on a cloud that is gone for good, keeping the list of what was never confirmed gone. */
export function abandonModel(model: Model, cause: string): void {
  const { reports } = model.world.tables;
  const { row, cloud } = model;
  const where = `on cloud "${cloud.name}" (${cloud.facts.identity})`;
  const instances = model.attempts.all().filter(({ fate }) => fate !== null && fate.kind !== "disown");
  const abandoned = instances.map(({ name, mark }) => `instance ${name} of machine ${mark.machine} ${where}`);
  for (const { name, mark } of model.volumes.all())
    abandoned.push(`volume ${name} of storage ${mark.storage} ${where}`);
  for (const { mark } of model.groups.all()) abandoned.push(`security group ${groupName(mark)} ${where}`);
  abandoned.push(`anything else marked with model ${row.uuid} ${where}`);
  noteInReport(model, `abandoned, because ${cause}`);
  reports.update(reports.need(row.uuid), { abandoned });
  removeModel(model);
}
