import { noteInReport } from "../model/models.ts";
import { describeTask, dropTask, startTask } from "../model/tasks.ts";
import type { Action } from "../plan/step.ts";
import type { ActionContext } from "./effect.ts";

export function onTasks({ model, key, reason, at }: ActionContext, action: Action): undefined {
  if (action.do === "start-task") startTask(model, model.tasks.need(action.task), at);
  if (action.do === "drop-task") {
    const task = model.tasks.need(action.task);
    const ended = `${task.run === null ? "cancelled" : "aborted"} ${describeTask(model, task)}`;
    noteInReport(model, `${task.unit ?? `machine ${task.machine}`}: ${ended}`);
    dropTask(model, task, reason, at);
  }
  if (action.do === "end-reboot") model.reboots.delete(model.reboots.get(key.name));
}
