import type { SecretHook } from "../base/hooks.ts";
import type { UnitRow } from "../model/entities.ts";
import type { Change, ModelView } from "../model/world.ts";
import { type Due, type Key, rest, type Step, type View } from "./step.ts";

export type SecretAction = Readonly<{ do: "mark-secret-due" }>;

export function* secretHooks(_model: ModelView, _unit: UnitRow): Generator<Due> {}

export function isStaleSecretHook(_model: ModelView, _unit: UnitRow, _hook: SecretHook): boolean {
  return false;
}

export function planSecret(_view: View, _id: string): Step {
  return rest;
}

export function secretKeys(_model: ModelView): Key[] {
  return [];
}

export function wokenBySecrets(_model: ModelView, _change: Change): Key[] {
  return [];
}
