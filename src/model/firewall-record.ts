/** The lasting record of a firewall: what grigri changed, what went missing, and who could have done it. */
import { applicationOf } from "../base/names.ts";
import { isOver } from "../base/tasks.ts";
import type { FirewallChangeRow, RepairRow, Suspect, TrustedRunRow } from "./firewall-rows.ts";
import { type Model, type Moment, nextNumber } from "./world.ts";

/** Of each kind of row, in each model. */
export const recordsKept = 1000;
const hooksNamed = 20;

function makeRoom<Row>(table: {
  size: number;
  find(is: () => boolean): Row | undefined;
  delete(row?: Row): void;
}): void {
  if (table.size >= recordsKept) table.delete(table.find(() => true));
}

export function recordChange(model: Model, change: string, reason: string, at: Moment): FirewallChangeRow {
  makeRoom(model.firewallChanges);
  const id = nextNumber(model, "firewall");
  return model.firewallChanges.put({ id, since: at.wall, change, reason, requestId: null });
}

export function recordLoss(
  model: Model,
  loss: Pick<RepairRow, "subject" | "loss" | "missing" | "lastSeen">,
  at: Moment,
): RepairRow {
  makeRoom(model.repairs);
  const suspects = suspectsSince(model, loss.lastSeen);
  return model.repairs.put({ ...loss, id: nextNumber(model, "firewall"), since: at.wall, suspects, outcome: null });
}

export function closeRepairs(model: Model, subject: string, text: string, at: Moment): RepairRow[] {
  const outcome = { since: at.wall, text };
  return model.repairs.where("open", subject).map((repair) => model.repairs.update(repair, { outcome }));
}

export function recordTrustedRun(model: Model, run: Pick<TrustedRunRow, "id" | "unit" | "hook">, at: Moment): void {
  if (!model.cloud.facts.firewall || !model.applications.need(applicationOf(run.unit)).trusted) return;
  makeRoom(model.trustedRuns);
  model.trustedRuns.put({ ...run, since: at.wall, until: null });
}

export function endTrustedRun(model: Model, id: number, at: Moment): void {
  const run = model.trustedRuns.get(id);
  if (run?.until === null) model.trustedRuns.update(run, { until: at.wall });
}

/** An application that has since lost its trust, or gone, counts if it ran one of these hooks. */
export function trustedIn({ applications }: Model, runs: readonly TrustedRunRow[]): string[] {
  const trusted = applications.all().flatMap(({ name, trusted }) => (trusted ? name : []));
  return [...new Set([...trusted, ...runs.map(({ unit }) => applicationOf(unit))])];
}

/** Over every model in the same project. */
function suspectsSince({ world, cloud }: Model, since: number): Suspect[] {
  const neighbours = world.models().filter((model) => model.cloud.facts.identity === cloud.facts.identity);
  const suspects = neighbours.flatMap((model) => {
    const running = new Set(model.runs.all().map(({ id }) => id));
    for (const { run, status } of model.tasks.all()) if (run !== null && !isOver(status)) running.add(run);
    const runs = model.trustedRuns.all().filter((run) => running.has(run.id) || (run.until ?? run.since) >= since);
    return trustedIn(model, runs).map((application) => {
      const own = runs.filter(({ unit }) => applicationOf(unit) === application).slice(0, hooksNamed);
      return { model: model.row.name, application, hooks: own.map(({ unit, hook, since }) => ({ unit, hook, since })) };
    });
  });
  return suspects.sort((a, b) => b.hooks.length - a.hooks.length);
}

export function formatTime(wall: number): string {
  return `${new Date(wall).toISOString().slice(0, 19).replace("T", " ")}Z`;
}

/** All that is known of a loss, in a few sentences. */
export function describeLoss({ loss, missing, lastSeen, suspects }: RepairRow): string {
  const named = suspects.map(({ model, application, hooks }) => {
    const ran = hooks.map(({ unit, hook, since }) => `${unit} ran ${hook} at ${formatTime(since)}`).join(", ");
    return `${application} in model "${model}" (${ran || "it ran no hook since then"})`;
  });
  const who =
    named.length > 0 ? `Trusted with the cloud's credential: ${named.join("; ")}` : "No application is trusted";
  return `${loss}: ${missing.join("; ")}. Last seen at ${formatTime(lastSeen)}. grigri did not remove any of it. ${who}`;
}
