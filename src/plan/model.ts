/** A model goes last of all that is in it, and only once its cloud lists nothing of it. */
import type { Teardown } from "../model/entities.ts";
import { isWanted } from "../model/firewall.ts";
import { setting } from "../model/model-config.ts";
import { planGroup } from "./group.ts";
import { planInstance } from "./instance.ts";
import { findStray, planLeftovers, storageFlagHint } from "./leftovers.ts";
import { waitToRetry } from "./sighting.ts";
import { act, type Key, rest, type Step, type View, type Wait, wait } from "./step.ts";
import { planVolume } from "./volume.ts";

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

function planTeardown(view: View, teardown: Teardown): Step {
  const { model } = view;
  const first = (kind: Key["kind"], name: string): Step =>
    wait(`${kind} ${name} has to go first`, { on: { kind, name } });
  const application = model.applications.find(() => true);
  if (application) return first("application", application.name);
  const machine = model.machines.find(({ life }) => life === "dying");
  if (machine) return first("machine", machine.id);
  const attempt = model.attempts.find(({ fate }) => fate !== null && fate.kind !== "disown");
  if (attempt) return first("instance", attempt.name);
  const storage = model.storage.find(() => true);
  if (storage?.fate === null)
    return wait(`storage ${storage.id} may hold data`, { trouble: "stuck", next: storageFlagHint });
  if (storage) return first("storage", storage.id);
  const volume = model.volumes.find(() => true);
  if (volume) return first("volume", volume.name);
  const group = model.groups.find(({ name }) => !isWanted(model, name));
  if (group) return first("group", group.name);

  const leftovers = planLeftovers(view, modelKey, teardown);
  if (leftovers) return leftovers;
  // A controller cannot remove itself. Its client does that, and then removes what the instances shared.
  if (model.row.isController) return rest;
  const calls = view.calls(modelKey);
  if (calls.done?.what === "remove-shared") return act({ do: "remove-model" }, "the cloud lists nothing of it");
  return waitToRetry(view, calls) ?? act({ do: "remove-shared" }, "its instances are gone");
}

/** Even with leave to abandon, whatever can still be removed is removed first. */
function planAbandon(view: View, teardown: Wait): Step {
  const { attempts, machines, volumes, groups } = view.model;
  const isDying = (id: string | null): boolean => machines.get(id ?? "")?.life === "dying";
  const instances = attempts.all().filter(({ fate, machine }) => (fate ? fate.kind !== "disown" : isDying(machine)));
  const condemned = instances.every(({ fate }) => fate !== null) && volumes.all().every(({ fate }) => fate !== null);
  const left = [
    ...instances.map((attempt) => planInstance(view, attempt)),
    ...volumes.all().map((volume) => planVolume(view, volume)),
    ...groups.keys().map((name) => planGroup(view, name)),
  ];
  // What waits for something else is as hopeless as that is.
  const steps = teardown.on
    ? left.filter((step) => step.is === "action" || (step.is === "wait" && !step.on))
    : [teardown];
  const [first] = steps;
  const hopeless = condemned && steps.every((step) => step.is === "wait" && step.trouble === "stuck");
  return hopeless && first?.is === "wait" ? act({ do: "abandon" }, first.reason) : { ...teardown, watch: "cloud" };
}
