import { dropTask, startTask } from "../model/tasks.ts";
import type { Action } from "../plan/step.ts";
import type { ActionContext } from "./effect.ts";

export function onTasks({ model, key, reason, at }: ActionContext, action: Action): undefined {
  if (action.do === "start-task") startTask(model, model.tasks.need(action.task), at);
  if (action.do === "drop-task") dropTask(model, model.tasks.need(action.task), reason, at);
  if (action.do === "end-reboot") model.reboots.delete(model.reboots.get(key.name));
}
