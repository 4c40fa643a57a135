/** The controller's metrics. They come from memory alone, and no label names a unit or a machine. */
import { grigriVersion } from "../../base/version.ts";
import type { Model } from "../../model/world.ts";
import { rootCauses } from "../../plan/explain.ts";
import type { Context } from "../context.ts";
import { machineAgentStatus } from "./activity.ts";
import { counter, gauge, type Metric, type Sample } from "./exposition.ts";
import { workloadStatus } from "./workload.ts";

/** How often each value occurs. Those in `always` are reported even at zero, so that an alert has a series to watch. */
function counted(label: string, values: readonly string[], always: readonly string[]): Sample[] {
  const counts = new Map(always.map((value) => [value, 0]));
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Array.from(counts, ([value, count]) => [count, { [label]: value }]);
}

function modelMetrics({ world, engine }: Context): Metric[] {
  const models = world.models();
  const each = (samplesOf: (model: Model) => Sample[]): Sample[] =>
    models.flatMap((model) => {
      const name = `${model.row.owner}/${model.row.name}`;
      return samplesOf(model).map(([value, labels]): Sample => [value, { model: name, ...labels }]);
    });
  const machines = (model: Model): Sample[] =>
    counted("status", model.machines.all().map(machineAgentStatus), ["pending", "started"]);
  const agents = (model: Model): Sample[] => {
    const { awaySince } = engine.view(model);
    const enrolled = model.machines.all().filter(({ instance }) => instance !== null);
    const states = enrolled.map(({ id }) => (awaySince(id) === null ? "connected" : "away"));
    return counted("state", states, ["connected", "away"]);
  };
  const units = (model: Model): Sample[] => {
    const statuses = model.units.all().map((unit) => workloadStatus(model, unit).status);
    return counted("status", statuses, ["active", "blocked", "error"]);
  };
  const waits = (model: Model): Sample[] => {
    const causes = rootCauses(engine.view(model), engine.loop.waiting(model.row.uuid).values());
    const troubles = causes.map(({ trouble }) => trouble ?? "none");
    return counted("trouble", troubles, ["none", "hook", "stuck"]);
  };
  const applications = (model: Model): Sample[] => [[model.applications.size]];
  const hooks = (model: Model): Sample[] => [[model.runs.size]];
  const repairs = ({ repairs }: Model): Sample[] => [[repairs.all().filter(({ outcome }) => !outcome).length]];
  const lives = models.map(({ row }) => (row.teardown ? "dying" : "alive"));
  return [
    gauge("grigri_models", "Models.", counted("life", lives, ["alive", "dying"])),
    gauge("grigri_applications", "Applications.", each(applications)),
    gauge("grigri_machines", "Machines and containers.", each(machines)),
    gauge("grigri_agents", "Agents that have enrolled.", each(agents)),
    gauge("grigri_units", "Units, by the status of their workload.", each(units)),
    gauge("grigri_hooks_running", "Hooks that are running.", each(hooks)),
    gauge("grigri_waits", "Root causes that the planners wait on.", each(waits)),
    gauge("grigri_firewall_repairs_open", "Losses from the firewall that are not yet repaired.", each(repairs)),
  ];
}

export function controllerMetrics(context: Context): Metric[] {
  const { world, engine, state } = context;
  const { hooks, firewall, calls } = engine.tally;
  const byAction = (field: "made" | "failed"): Sample[] =>
    Array.from(calls, ([action, counts]) => [counts[field], { action }]);
  const unread = world.tables.clouds
    .keys()
    .filter((id) => world.tables.models.first("cloud", id))
    .map((cloud): Sample => [engine.observers.instances(cloud).failures, { cloud }]);
  return [
    gauge("grigri_build_info", "The controller's version.", [[1, { version: grigriVersion }]]),
    ...modelMetrics(context),
    counter("grigri_hooks_total", "Hooks started.", hooks.started),
    counter("grigri_hook_failures_total", "Hooks that failed.", hooks.failed),
    counter("grigri_cloud_calls_total", "Calls that change a cloud.", byAction("made")),
    counter("grigri_cloud_call_failures_total", "Calls that change a cloud, and failed.", byAction("failed")),
    gauge("grigri_cloud_read_failures", "Lists of a cloud's instances that have failed in a row.", unread),
    counter("grigri_commits_total", "Commits to the database.", state.commits.count),
    counter("grigri_commit_seconds_total", "Time spent in commits.", state.commits.ms / 1000),
    counter("grigri_committed_rows_total", "Changes to rows that were committed.", state.commits.rows),
    counter("grigri_firewall_losses_total", "Losses found in firewalls.", firewall.losses),
    counter("grigri_firewall_repairs_total", "Repairs of firewalls that have ended.", firewall.repairs),
  ];
}
