/** How the engine's work reads in a model's history. */
import { formatDuration } from "../base/duration.ts";
import type { Happening } from "../model/history.ts";
import type { ModelView } from "../model/world.ts";
import { subjectOf } from "../plan/planners.ts";
import type { Action, Key, View } from "../plan/step.ts";
import { narrate } from "./narration.ts";

const notableAbsenceMs = 60_000;

/** Hooks and tasks have their own records, and the rest is the ledger's bookkeeping. */
const routine: ReadonlySet<Action["do"]> = new Set([
  ...([
    "run-hook",
    "start-task",
    "publish",
    "restarted",
    "forget",
    "forget-group",
    "give-up-instance",
    "give-up-volume",
  ] as const),
  ...(["record-instance", "record-address", "record-volume", "record-attachment"] as const),
]);

function entitiesOf(model: ModelView, { kind, name }: Key): string[] {
  switch (kind) {
    case "model":
    case "group":
    case "secret":
      return [];
    case "instance":
      return [model.attempts.get(name)?.mark.machine ?? name];
    case "volume":
      return [model.volumes.get(name)?.mark.storage ?? name];
    case "storage":
      return [name, model.storage.get(name)?.unit ?? name];
    case "relation": {
      const relation = model.relations.get(name);
      return relation ? [relation.provider, relation.requirer] : [];
    }
    default:
      return [name];
  }
}

/**
 * Nothing for a routine action, or for another try at a call that has failed. Otherwise a function, since the best
 * words for an action are known only once it has been carried out.
 */
export function actionHappening(
  view: View,
  key: Key,
  action: Action,
  why: string,
): ((doing: string | undefined) => Happening) | undefined {
  if (routine.has(action.do) || view.calls(key).failed?.what === action.do) return undefined;
  const usual = narrate(key, action);
  if (usual.level === "DEBUG" || usual.level === "TRACE") return undefined;
  const [subject, entities] = [subjectOf(view.model, key), entitiesOf(view.model, key)];
  return (doing = usual.doing) => ({ source: "grigri", by: "", entities, what: `${subject}: ${doing}`, why });
}

export function failureHappening(model: ModelView, key: Key, doing: string, why: string): Happening {
  const what = `${subjectOf(model, key)}: ${doing} failed`;
  return { source: "outside", by: "", entities: entitiesOf(model, key), what, why };
}

export function returnHappening(machine: string, awayMs: number): Happening | undefined {
  if (awayMs < notableAbsenceMs) return undefined;
  const what = `machine ${machine}: its agent is back, after ${formatDuration(awayMs)} away`;
  return { source: "outside", by: "", entities: [machine], what, why: "" };
}
