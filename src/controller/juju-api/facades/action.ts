import * as z from "zod";
import { machineTag, unitTag } from "../../../base/names.ts";
import { same } from "../../../base/records.ts";
import { isOver, taskStatuses } from "../../../base/tasks.ts";
import type { OperationReport } from "../../../protocol/tasks.ts";
import { refuse } from "../errors.ts";
import { bulk, type Facade, method, type Visit } from "../facade.ts";
import { badTag, entities, flag, list, struct, text, texts, untag, whole } from "../params.ts";
import { time } from "../shapes.ts";
import { actionSpecs } from "./charms.ts";

function actionResults({ action, params, enqueued, tasks }: OperationReport): object[] {
  return tasks.map((task) => ({
    action: {
      tag: `action-${task.id}`,
      receiver: task.unit === null ? machineTag(task.machine) : unitTag(task.unit),
      name: action,
      parameters: params,
    },
    enqueued: time(enqueued),
    started: time(task.started),
    completed: time(task.completed),
    status: task.status,
    message: task.message,
    log: task.log.map((line) => ({ timestamp: time(line.time), message: line.message })),
    output: task.results,
  }));
}

function enqueued(operation: OperationReport): object {
  return { operation: `operation-${operation.id}`, actions: actionResults(operation) };
}

function operationResult(operation: OperationReport): object {
  const { action, status, tasks } = operation;
  const times = (key: "started" | "completed"): number[] =>
    tasks.flatMap((task) => task[key] ?? []).sort((a, b) => a - b);
  return {
    ...enqueued(operation),
    summary: `${action} run on ${tasks.map(({ unit, machine }) => unit ?? machine).join(",")}`,
    status,
    enqueued: time(operation.enqueued),
    started: time(times("started")[0]),
    completed: time(isOver(status) ? times("completed").at(-1) : null),
  };
}

function idOf(kind: "action" | "operation", tag: string): number {
  const id = untag(kind, tag);
  if (!/^\d{1,15}$/.test(id)) throw badTag(tag, kind);
  return Number(id);
}

/** The first event of its stream has all of it. */
async function lookAt(visit: Visit, of: "task" | "operation", id: number): Promise<OperationReport> {
  for await (const { operation } of visit.stream("watch-operation", { id, of }, new AbortController().signal))
    if (operation) return operation;
  throw new Error("the stream of an operation did not begin with it");
}

const command = { commands: text, timeout: z.number().min(0).default(0), parallel: flag, "execution-group": text };

function execTerms(given: z.output<z.ZodObject<typeof command>>): {
  command: string;
  timeoutMs: number;
  parallel: boolean;
  executionGroup: string;
} {
  const { commands, timeout, parallel, "execution-group": executionGroup } = given;
  return { command: commands, timeoutMs: Math.ceil(timeout / 1e6), parallel, executionGroup };
}

export const action: Facade = {
  versions: [7],
  on: "model",
  methods: {
    EnqueueOperation: method(
      struct({
        actions: list(
          struct({ receiver: text, name: text, parameters: z.record(z.string(), z.unknown()).default({}) }),
        ),
      }),
      async (visit, { actions }, { describe }) => {
        const { name = "", parameters } = actions[0] ?? {};
        if (actions.some((each) => each.name !== name || !same(each.parameters, parameters)))
          refuse("different actions or parameters in one operation", "enqueue each by itself");
        try {
          const units = actions.map(({ receiver }) =>
            receiver.endsWith("/leader") ? receiver : untag("unit", receiver),
          );
          return enqueued(await visit.call("run", { units, action: name, params: parameters }));
        } catch (thrown) {
          const error = describe(thrown);
          // Clients look for a bad unit, action or parameter in its own result.
          if (actions.length === 0 || !["not found", "not valid"].includes(error.code)) throw thrown;
          return { operation: "", actions: actions.map(() => ({ error })) };
        }
      },
    ),

    Run: method(struct({ ...command, machines: texts, applications: texts, units: texts }), (visit, params) => {
      const { machines, applications, units } = params;
      return visit.call("exec", { ...execTerms(params), machines, applications, units }).then(enqueued);
    }),

    RunOnAllMachines: method(struct(command), (visit, params) =>
      visit.call("exec", { ...execTerms(params), all: true }).then(enqueued),
    ),

    Actions: bulk(entities, "entities", async (visit, { tag }) => ({
      ...actionResults(await lookAt(visit, "task", idOf("action", tag)))[0],
    })),

    Cancel: bulk(entities, "entities", async (visit, { tag }) => ({
      ...(await visit.call("cancel-task", { tasks: [idOf("action", tag)] })).flatMap(actionResults)[0],
    })),

    Operations: bulk(entities, "entities", async (visit, { tag }) =>
      operationResult(await lookAt(visit, "operation", idOf("operation", tag))),
    ),

    ListOperations: method(
      struct({
        ...{ applications: texts, units: texts, machines: texts, actions: texts },
        ...{ status: list(z.enum(taskStatuses)), offset: whole, limit: whole },
      }),
      async (visit, { status: statuses, limit, ...filter }) => {
        const found = await visit.call("operations", { ...filter, statuses, limit: limit || undefined, brief: true });
        return { results: found.operations.map(operationResult), truncated: found.truncated };
      },
    ),

    ApplicationsCharmsActions: bulk(entities, "entities", async (visit, { tag }) => ({
      "application-tag": tag,
      actions: actionSpecs(await visit.call("actions", { application: untag("application", tag) })),
    })),
  },
};
