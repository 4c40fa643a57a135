/** The actions on one line of the ledger of instances. */
import { backOff } from "../base/ports.ts";
import { type Constraints, parseConstraints } from "../charm/constraints.ts";
import type { Cloud } from "../clouds/cloud.ts";
import { containersOn } from "../model/containers.ts";
import type { AttemptRow, MachineRow } from "../model/entities.ts";
import { groupsFor } from "../model/firewall.ts";
import { architectureOf, condemn, isOnCloud, recordAttempt } from "../model/machines.ts";
import { cloudSettings } from "../model/model-config.ts";
import { noteInReport } from "../model/models.ts";
import { profilesFor } from "../model/profiles.ts";
import { spacesOf } from "../model/spaces.ts";
import type { Model } from "../model/world.ts";
import { holdsSlot } from "../plan/admission.ts";
import { type Action, instanceKey } from "../plan/step.ts";
import { type ActionContext, createRetry, type Effect, refOf } from "./effect.ts";
import { bootLogTitle, gatherEvidence, lastWords } from "./evidence.ts";
import { narrate } from "./narration.ts";

/** How many failed instances are avoided, for one machine and for one cloud. */
const mostAvoided = 50;

/** An attempt's create is sent once and never again: a second try is a new attempt, with a name of its own. */
export function launch(context: ActionContext, machine: MachineRow, zone: string | null): Effect {
  const { model, random } = context;
  const token = random.hex(32);
  const attempt = recordAttempt(
    model,
    machine,
    { id: random.hex(3), tokenHash: context.digest(token), zone },
    context.at,
  );
  const spec = {
    mark: attempt.mark,
    base: machine.base,
    constraints: constraintsOf(model, machine),
    zone: zone ?? undefined,
    settings: cloudSettings(model.row.config),
    profiles: profilesFor(model, machine),
    ...(isOnCloud(machine) && {
      groups: [...groupsFor(model, machine.id).keys()],
      placement: machine.placement ?? undefined,
      avoid: [...new Set([...(machine.failure?.avoid ?? []), ...context.shunned])],
    }),
  };
  const identity = {
    mark: attempt.mark,
    token,
    base: machine.base,
    architecture: architectureOf(model, machine),
    cloud: isOnCloud(machine) ? model.cloud : { type: "lxd" },
  };
  const run = async (cloud: Cloud): Promise<void> => {
    const { id } = await cloud.create({ ...spec, ...(await context.bootData(identity)) });
    context.later(({ attempts }) => attempts.get(attempt.name) && attempts.update(attempt, { instanceId: id }));
  };
  return { key: instanceKey(attempt), doing: `creating ${attempt.name}`, run };
}

/** What its next instance is asked for with. Its units may have been bound since the last was made. */
function constraintsOf(model: Model, machine: MachineRow): Constraints {
  const constraints = parseConstraints(machine.constraints);
  const { spaces: known } = model.cloud.facts;
  if (!known) return constraints;
  const asked = constraints.spaces ?? [];
  const bound = [machine, ...containersOn(model, machine.id)]
    .flatMap(({ id }) => model.units.where("machine", id))
    .flatMap(({ application }) => spacesOf(model.applications.need(application)))
    .filter((space) => !asked.includes(`^${space}`) && known.some(({ name }) => name === space));
  return bound.length > 0 ? { ...constraints, spaces: [...new Set([...asked, ...bound])] } : constraints;
}

export function onInstance(context: ActionContext, action: Action): Effect | undefined {
  const { model, view, key, reason, at } = context;
  const { attempts } = model;
  const attempt = attempts.need(key.name);
  const ref = refOf(attempt);
  const call = (doing: string, run: Effect["run"]): Effect => ({
    key,
    doing: `${doing} ${attempt.name}`,
    run,
  });

  switch (action.do) {
    case "start":
      if (!holdsSlot(view, attempt.startedAt)) attempts.update(attempt, { startedAt: at.steady });
      return call("starting", (cloud) => cloud.start(ref));
    case "stop":
      return call("stopping", (cloud) => cloud.stop(ref));
    case "delete":
      return call("deleting", (cloud) => cloud.remove(ref));
    case "release":
      return call("releasing", (cloud) => cloud.release(ref));
    case "apply-profiles":
      // Until a list shows the outcome, the units concerned cannot count on either profile.
      attempts.update(attempt, { profiles: { asked: action.asked, pending: action.pending } });
      return call("changing the LXD profiles of", async (cloud) => {
        const late = (await cloud.setProfiles?.(ref, action.asked)) ?? [];
        if (late.length > 0) context.log("WARNING", `LXD applies ${late.join(", ")} only when the machine restarts`);
      });
    case "record-profiles":
      attempts.update(attempt, { profiles: { asked: action.asked, pending: [] } });
      break;
    case "record-instance":
      attempts.update(attempt, { listed: true, instanceId: action.id });
      break;
    case "record-address":
      attempts.update(attempt, action.seen);
      break;
    case "restart":
      attempts.update(attempt, { restart: "stopping", startedAt: null });
      break;
    case "restarted":
      attempts.update(attempt, { restart: "done" });
      break;
    case "disown":
      noteInReport(model, `${reason}, and was left alone`);
      condemn(model, attempt, { kind: "disown", reason });
      break;
    case "forget":
      attempts.delete(attempt);
      break;
    case "fail":
      return fail(context, attempt, action);
    default:
  }
  return undefined;
}

function fail(context: ActionContext, attempt: AttemptRow, action: Action & { do: "fail" }): Effect | undefined {
  const { key, reason, at, shunned } = context;
  const { stage, count, hold, examine } = action;
  const retryMs = hold ? null : backOff(count, createRetry, context.random.fraction());
  const record = (model: Model, cause: string): void => {
    const machine = model.machines.get(model.attempts.get(attempt.name)?.machine ?? "");
    // While the evidence was read, the machine may have been removed, or its agent may have arrived after all.
    if (machine?.instance !== null) return;
    const failed = examine && attempt.instanceId !== null && isOnCloud(machine) ? [attempt.instanceId] : [];
    const avoid = [...(machine.failure?.avoid ?? []), ...failed].slice(-mostAvoided);
    for (const id of failed) shunned.add(id);
    for (const id of [...shunned].slice(0, -mostAvoided)) shunned.delete(id);
    model.machines.update(machine, { failure: { stage, count, cause, failedAt: at.steady, retryMs, avoid } });
    if (hold) model.attempts.update(attempt, { startedAt: null });
    else condemn(model, attempt, { kind: "remove", reason });
  };
  if (!examine) return void record(context.model, reason);
  const run = async (cloud: Cloud): Promise<void> => {
    const evidence = await gatherEvidence(cloud, refOf(attempt));
    const words = stage === "agent" ? ` (${lastWords(evidence[bootLogTitle] ?? "")})` : "";
    const where = context.keepEvidence(attempt.name, evidence);
    context.later((model) => record(model, `${reason}${words}${where && `; ${where}`}`));
  };
  return { key, doing: `keeping the evidence, then ${narrate(key, action).doing}`, run };
}
