import type { UnitRow } from "./entities.ts";
import type { Model } from "./world.ts";

export function forgetUnitTasks(_model: Model, _unit: UnitRow): void {}
export function abandonTasksOn(_model: Model, _machine: string): void {}
