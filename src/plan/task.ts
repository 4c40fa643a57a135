import type { Change, ModelView } from "../model/world.ts";
import type { Key } from "./step.ts";

export function wokenByTasks(_model: ModelView, _change: Change): Key[] {
  return [];
}

export function taskKeysOn(_model: ModelView, _machine: string): Key[] {
  return [];
}
