import type { Action } from "../plan/step.ts";
import type { ActionContext } from "./effect.ts";

export function onSecret(_context: ActionContext, _action: Action): undefined {}
