import { GrigriError } from "../../base/errors.ts";
import { isValues, taskLimits, type Values, withValue } from "../../base/tasks.ts";
import { defineCommand } from "../command.ts";
import { refuseTogether, text, toggle, usageError } from "../flags.ts";
import { plainActions } from "../render/tasks.ts";
import { openModel } from "../session.ts";
import { attend, startFlags } from "../tasks.ts";

const defaultWaitMs = 60_000;

export const command = defineCommand({
  summary: "Run an action on units of one application.",
  details: `A unit may be named as APP/leader. Each VALUE is read as YAML, and overrides the file of --params. Dots in a
key nest it. The action goes on after a time-out or Ctrl-C; "grigri cancel-task" ends it. The command fails if the
action exits with anything but 0. One that calls action-fail and exits with 0 has the status "failed".`,
  arguments: "UNIT... ACTION [KEY=VALUE...]",
  flags: {
    ...startFlags("Stop waiting after this long (default 60s)"),
    params: text("FILE", "A YAML map of parameters; - reads standard input"),
    "string-args": toggle("Take each VALUE as a string"),
  },
  unsupported: ["--color"],
  examples: [
    "db/leader backup",
    "db/0 db/1 backup file.kind=xz --wait 10m",
    "db/0 backup --params p.yaml --background",
  ],
  async run(args, flags) {
    refuseTogether(flags, ["wait", "background"]);
    const at = args.findIndex((word) => !word.includes("/") || word.includes("="));
    const [units, action] = [args.slice(0, at), args[at]];
    if (action === undefined || action.includes("=")) throw usageError("no action specified");
    if (at === 0)
      throw usageError("no unit specified", `name a unit before the action, as in ${action}/0 or ${action}/leader`);
    let params = flags.params === undefined ? {} : await readParams(flags.params);
    for (const word of args.slice(at + 1)) params = await withArgument(params, word, flags["string-args"]);
    const session = await openModel(flags.model);
    const queued = await session.connection.call("run", { model: session.model, units, action, params });
    await attend(session, queued, flags, {
      timeoutMs: flags.wait || defaultWaitMs,
      narrates: true,
      plain: plainActions,
    });
  },
});

async function readParams(file: string): Promise<Values> {
  const [{ readYaml }, { readInput }] = await Promise.all([import("../../charm/yaml.ts"), import("../settings.ts")]);
  const { text, file: name } = await readInput(file);
  const params = readYaml(text, name) ?? {};
  if (isValues(params)) return params;
  throw new GrigriError("invalid", `cannot read ${name}: it is not a map`, {
    hint: 'write a line "KEY: VALUE" for each',
  });
}

async function withArgument(params: Values, word: string, isString: boolean): Promise<Values> {
  const [, key, value = ""] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
  // The word is not quoted back, since it may be half of a password.
  if (key === undefined) throw usageError("each argument after the action must be of the form KEY=VALUE");
  const path = key.split(".");
  if (path.includes("") || path.length > taskLimits.keyDepth) throw usageError(`"${key}" is not a valid key`);
  if (isString || value === "") return withValue(params, path, value);
  const { readYaml } = await import("../../charm/yaml.ts");
  try {
    return withValue(params, path, readYaml(value, key));
  } catch {
    throw usageError(`the value of "${key}" is not valid YAML`, "--string-args takes values as they are");
  }
}
