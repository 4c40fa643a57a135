import type { ApplicationRow, UnitRow } from "./entities.ts";
import type { Model } from "./world.ts";

export function forgetUnitResources(_model: Model, _unit: UnitRow): void {}
export function forgetApplicationResources(_model: Model, _application: ApplicationRow): void {}
