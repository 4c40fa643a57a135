/** The tools of an action. */
import { GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { isValues, taskLimits, type Values, withValue } from "../../base/tasks.ts";
import { cut } from "../../base/text.ts";
import { limits } from "../../protocol/wire.ts";
import { splitAtEquals } from "./arguments.ts";
import { badArgument, required, type ToolCall, type Tools } from "./tool.ts";

/** What an action was given, and what it will report however it exits. */
export class RunningAction {
  readonly params: Values;
  results: Values = {};
  /** From `action-fail`. */
  failure: string | undefined;
  linesLogged = 0;

  constructor(params: Values) {
    this.params = params;
  }
}

const keyRule = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const reservedKey = /^std(out|err)(-encoding)?$/;

function actionOf({ context }: ToolCall): RunningAction {
  if (!context.action) throw new GrigriError("conflict", "not running an action");
  return context.action;
}

function readResult(word: string): [string[], string] {
  const [key, value] = splitAtEquals(word) ?? [];
  if (key === undefined || value === undefined)
    throw badArgument(`argument "${word}" must be of the form key...=value`);
  const path = key.split(".");
  const odd = path.find((part) => !keyRule.test(part));
  if (odd !== undefined)
    throw badArgument(`key "${odd}" must be lower-case letters and digits, with hyphens only between them`);
  if (reservedKey.test(path[0] ?? "")) throw badArgument(`cannot set reserved action key "${path[0]}"`);
  if (path.length > taskLimits.keyDepth) throw badArgument(`a key may have at most ${taskLimits.keyDepth} parts`);
  return [path, value];
}

export const actionTools: Tools = {
  "action-get": {
    summary: "Print the action's parameters, or one value.",
    args: { usage: "[KEY[.KEY...]]", most: 1 },
    prints: true,
    run(call) {
      const path = call.args[0] ? call.args[0].split(".") : [];
      const step = (value: unknown, key: string): unknown => (isValues(value) ? own(value, key) : undefined);
      return path.reduce(step, actionOf(call).params) ?? null;
    },
  },
  "action-set": {
    summary: "Add to the action's results. Dots in a key nest it.",
    args: { usage: "KEY[.KEY...]=VALUE ...", most: Number.POSITIVE_INFINITY },
    run(call) {
      const pairs = call.args.map(readResult);
      const action = actionOf(call);
      const results = pairs.reduce((sofar, [path, value]) => withValue(sofar, path, value), action.results);
      if (JSON.stringify(results).length > taskLimits.valueCharacters)
        throw new GrigriError("too-large", `the results would pass ${taskLimits.valueCharacters / 2 ** 20} MiB`);
      action.results = results;
    },
  },
  "action-fail": {
    summary: "Mark the action as failed. It goes on running.",
    args: { usage: "[MESSAGE]", most: 1 },
    run(call) {
      const message = call.args[0] ?? "action failed without reason given, check action for errors";
      actionOf(call).failure = call.context.secrets.mask(message);
    },
  },
  "action-log": {
    summary: "Tell whoever is waiting for the action how it is going, at once.",
    args: { usage: "MESSAGE ...", most: Number.POSITIVE_INFINITY },
    async run(call) {
      const { context, args } = call;
      required(args[0], "message");
      const message = cut(context.secrets.mask(args.join(" ")), limits.statusLength);
      await context.controller.call("action-log", { run: context.run.id, line: actionOf(call).linesLogged++, message });
    },
  },
};
