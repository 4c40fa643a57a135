/** The record that a refresh leaves, for its units to be moved in batches and for a rollback. */
import { formatDuration } from "../../base/duration.ts";
import { GrigriError, type Problem } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { dropUnusedCharm } from "../../model/charms.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import type { Pace, Release } from "../../model/refresh-rows.ts";
import { configBefore, isHeld } from "../../model/refreshes.ts";
import { isPeer, relationsOf } from "../../model/relations.ts";
import type { ModelView } from "../../model/world.ts";
import { ailmentOf } from "../../plan/refresh-rollout.ts";
import { type Edit, edit, findApplication, type Handlers, requireAlive } from "./operation.ts";
import { survives } from "./refresh-checks.ts";
import { contentsOf } from "./resources.ts";

export const resumeOperations: Handlers<"resume-refresh"> = {
  "resume-refresh": (context, params) =>
    edit(context, params, ({ model, at, changes }) => {
      const { name, life } = findApplication(model, params.application);
      requireAlive(`application "${name}"`, life === "dying");
      const refresh = model.refreshes.get(name);
      if (!refresh?.rollout) {
        const hint = `to start one: grigri refresh ${name} --batch N`;
        throw new GrigriError("conflict", `"${name}" has no staged refresh under way`, { hint });
      }
      const { rollout } = refresh;
      const { batch = rollout.batch, timeoutMs = rollout.timeoutMs } = params;
      const moved = model.units
        .where("application", name)
        .filter((unit) => unit.life === "alive" && !isHeld(model, unit) && !rollout.excused.includes(unit.name));
      const failed = moved.find(({ failure }) => failure && !failure.resolved);
      if (failed && !params.force) {
        throw new GrigriError("conflict", `cannot resume: ${failed.name} ${ailmentOf(model, failed)}`, {
          hint: `first run "grigri resolved ${failed.name}", or add --force to go on without it`,
        });
      }
      const ailing = moved.filter(
        (unit) => unit.failure || (rollout.moving.includes(unit.name) && ailmentOf(model, unit)),
      );
      const passed = params.force ? ailing.map((unit) => unit.name) : [];
      const excused = [...rollout.excused, ...passed];
      model.refreshes.update(refresh, {
        rollout: { ...rollout, batch, timeoutMs, excused, startedAt: at.steady, halt: null },
      });
      changes.push(`Resumed the refresh of "${name}": ${describePace({ batch, timeoutMs })}`);
      if (passed.length > 0) changes.push(`It no longer waits for ${passed.join(", ")}`);
    }),
};

function describePace({ batch, timeoutMs }: Pace): string {
  return `${count(batch, "unit")} at a time, the leader last, with ${formatDuration(timeoutMs)} for each batch`;
}

/**
 * What a rollback of the coming refresh would return to. One that mends an unfinished refresh, or is a further save
 * under `--watch`, continues the last, so that a rollback undoes both.
 */
export function releaseToKeep(
  model: ModelView,
  application: ApplicationRow,
  next: CharmDefinition,
  isRollback: boolean,
): Release {
  const { name, charm, origin, charmRevision, charmVersion, base, config } = application;
  const last = model.refreshes.get(name);
  const isFurtherSave = next.beneath && model.charms.need(charm).definition.beneath;
  if (last && !last.isRollback && !isRollback && (last.rollout || isFurtherSave))
    return { ...last.previous, config: configBefore(model, last) };
  const resources = contentsOf(model.resources.where("application", name));
  return { charm, origin, charmRevision, charmVersion, base, config, resources };
}

/** A peer relation goes at once, which would be from under the units that wait their turn. */
export function stagingProblems(
  model: ModelView,
  name: string,
  old: CharmDefinition,
  next: CharmDefinition,
): Problem[] {
  return relationsOf(model, name)
    .filter((relation) => isPeer(relation) && !survives(relation, name, old, next))
    .map(({ providerEndpoint }) => ({
      message: `it drops peer relation "${providerEndpoint}", which the units that wait their turn would still need`,
      hint: "leave out --batch",
    }));
}

/** Once the application has its new charm and resources. */
export function recordRefresh(
  { model, at, changes, warnings }: Edit,
  name: string,
  previous: Release,
  { pace, isRollback }: Readonly<{ pace: Pace | undefined; isRollback: boolean }>,
): void {
  const { config, charmVersion: version } = model.applications.need(name);
  const last = model.refreshes.get(name);
  const rollout = pace ? { ...pace, version, moving: [], startedAt: at.steady, excused: [], halt: null } : null;
  model.refreshes.put({ application: name, previous, config, isRollback, rollout });
  if (last) dropUnusedCharm(model, last.previous.charm);
  if (pace) changes.push(`Moving ${describePace(pace)}; "grigri wait" follows that`);
  else if (last?.rollout && !isRollback)
    warnings.push(`this ends the staged refresh of "${name}": with no --batch, all its units move now`);
}
