/** A model goes last of all that is in it, and only once its cloud lists nothing of it. */
import type { Teardown } from "../model/entities.ts";
import { instancePrefix } from "../model/machines.ts";
import { setting } from "../model/model-config.ts";
import { planInstance } from "./instance.ts";
import { evidence, isOurs, waitToRetry } from "./sighting.ts";
import {
  act,
  instanceKey,
  type Key,
  type Listing,
  rest,
  type Step,
  type Stray,
  type View,
  type Wait,
  wait,
} from "./step.ts";

export const modelKey: Key = { kind: "model", name: "" };

export function planModel(view: View): Step {
  const { row } = view.model;
  if (row.teardown) {
    const step = planTeardown(view, row.teardown);
    return row.teardown.abandon && step.is === "wait" ? planAbandon(view, step) : step;
  }
  const mode = setting(row, "provisioner-harvest-mode");
  if (mode !== "unknown" && mode !== "all") return rest;
  const stray = findStray(view, view.listing(modelKey));
  return stray
    ? act({ do: "harvest", stray }, `the model does not know it, and provisioner-harvest-mode is ${mode}`)
    : rest;
}

function findStray({ model }: View, listing: Listing): Stray | undefined {
  if (!listing.known) return undefined;
  for (const instance of listing.instances.values()) {
    if (isOurs(instance) && instance.mark.model === model.row.uuid && !model.attempts.get(instance.name))
      return instance;
  }
  return undefined;
}

function planTeardown(view: View, teardown: Teardown): Step {
  const { row, applications, machines, attempts } = view.model;
  const first = (kind: Key["kind"], name: string): Step =>
    wait(`${kind} ${name} has to go first`, { on: { kind, name } });
  const application = applications.find(() => true);
  if (application) return first("application", application.name);
  const machine = machines.find(({ life }) => life === "dying");
  if (machine) return first("machine", machine.id);
  const attempt = attempts.find(({ fate }) => fate !== null && fate.kind !== "disown");
  if (attempt) return wait(`instance ${attempt.name} has to go first`, { on: instanceKey(attempt) });

  const listing = evidence(view, modelKey);
  if ("is" in listing) return listing;
  const predates = listing.startedAt < teardown.startedAt && teardown.startedAt <= view.now;
  if (predates || listing.unsettledMs > 0) {
    return wait(`checking that cloud "${view.model.cloud.name}" holds nothing more of it`, { watch: "cloud" });
  }
  const stray = findStray(view, listing);
  if (stray) return act({ do: "harvest", stray }, "it carries the mark of a model that is being destroyed");
  for (const { name, mark } of listing.instances.values()) {
    if (mark !== null || !name.startsWith(instancePrefix(row.uuid))) continue;
    const reason = `${name} may be ours, but its mark cannot be read`;
    return wait(reason, { watch: "cloud", trouble: "stuck", next: "bring back the host that it runs on" });
  }
  // A controller cannot remove itself. Its client does that, and then removes what the instances shared.
  if (row.isController) return rest;
  const calls = view.calls(modelKey);
  if (calls.done?.what === "remove-shared") return act({ do: "remove-model" }, "the cloud lists nothing of it");
  return waitToRetry(view, calls) ?? act({ do: "remove-shared" }, "its instances are gone");
}

/** Even with leave to abandon, whatever can still be removed is removed first. */
function planAbandon(view: View, teardown: Wait): Step {
  const left = view.model.attempts
    .all()
    .filter(
      ({ fate, machine }) =>
        fate?.kind !== "disown" && (fate !== null || view.model.machines.get(machine ?? "")?.life === "dying"),
    );
  const steps = teardown.on ? left.map((attempt) => planInstance(view, attempt)) : [teardown];
  const [first] = steps;
  const hopeless =
    steps.every((step) => step.is === "wait" && step.trouble === "stuck") && left.every(({ fate }) => fate !== null);
  return hopeless && first?.is === "wait" ? act({ do: "abandon" }, first.reason) : { ...teardown, watch: "cloud" };
}
