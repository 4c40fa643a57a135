import type { ApplicationRow, Delivery, RelationRow, UnitRow } from "./entities.ts";
import type { Model, Moment } from "./world.ts";

export function forgetUnitSecrets(_model: Model, _unit: UnitRow): void {}
export function forgetApplicationSecrets(_model: Model, _application: ApplicationRow): void {}
export function forgetRelationSecrets(_model: Model, _relation: RelationRow): void {}
export function recordSecretHook(_model: Model, _unit: UnitRow, _delivery: Delivery, _at: Moment): void {}
