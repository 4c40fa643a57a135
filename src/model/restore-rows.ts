/** What a model remembers of its latest restore. */
import { spec } from "./table.ts";
import type { ModelView } from "./world.ts";

export type RestoreRow = Readonly<{
  epoch: number;
  /** The user has seen what changed since the backup, so removals go ahead again. */
  accepted: boolean;
  /** What the backup knew, and what may therefore have changed unseen. */
  machines: readonly string[];
  instances: readonly string[];
  volumes: readonly string[];
}>;

const latest = "latest";

/** Each model has one row at most. */
export const restoreSpecs = { restores: spec<RestoreRow>(() => latest) };

export function restoreOf(model: ModelView): RestoreRow | undefined {
  return model.restores.get(latest);
}

/** A teardown is a user's word on everything in the model, and never waits for this. */
export function isHeld(model: ModelView): boolean {
  return restoreOf(model)?.accepted === false && model.row.teardown === null;
}
