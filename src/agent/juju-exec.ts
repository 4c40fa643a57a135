/** `juju-exec`, with which a cron job or a daemon runs a command as its unit's hooks are run. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { isUnitName } from "../base/names.ts";
import { commandLine, outputOf } from "../base/tasks.ts";
import type { TaskOutcome } from "../protocol/agent.ts";
import type { ExecRequest } from "./tasks.ts";
import { parseArguments } from "./tools/arguments.ts";
import { help, helpFlag } from "./tools/index.ts";
import { badArgument, type Flag } from "./tools/tool.ts";

export const execNames: readonly string[] = ["juju-exec", "juju-run"];

export type ExecCall = Readonly<{
  name: string;
  argv: readonly string[];
  /** The caller's `JUJU_CONTEXT_ID`. */
  context: string;
  /** Fires if the caller hangs up. */
  gone: AbortSignal;
}>;

export type ExecResult = Readonly<{ code: number; stdout: Buffer | string; stderr: Buffer | string }>;

interface Machine {
  /** Undefined until the controller has said. */
  readonly units: readonly string[] | undefined;
  exec(request: ExecRequest, gone: AbortSignal): Promise<TaskOutcome>;
}

const usage = {
  summary:
    "Run shell commands in a unit's hook context, under the machine lock. The unit may be left out if it is alone.",
  args: { usage: "[UNIT] COMMANDS", most: Number.POSITIVE_INFINITY },
};

const flags: Readonly<Record<string, Flag>> = {
  unit: { short: "u", value: "UNIT", help: "the unit, as web/0 or unit-web-0" },
  "no-context": { help: "run as the machine, with no unit and no hook tools" },
  relation: { short: "r", value: "ID", help: "the relation that the tools default to, as 3 or db:3" },
  "remote-unit": { value: "UNIT", help: "the remote unit in that relation" },
  "remote-app": { value: "APP", help: "the remote application in that relation" },
  "force-remote-unit": { help: "accept a remote unit that is not in the relation" },
  help: helpFlag,
};

/** Never rejects. */
export async function jujuExec({ name, argv, context, gone }: ExecCall, machine: Machine): Promise<ExecResult> {
  try {
    const parsed = parseArguments(argv, flags);
    if (parsed.flags.has("help")) return { code: 0, stdout: help(name, usage, flags), stderr: "" };
    // The hook holds the lock that this would wait for.
    if (context !== "") throw badArgument(`${name} cannot be called from within a hook, have context "${context}"`);
    const { status, message, results } = await machine.exec(requestOf(parsed, machine.units), gone);
    const [stdout, stderr] = [outputOf(results, "stdout"), outputOf(results, "stderr")];
    if (status === "completed") return { code: Number(results["return-code"]), stdout, stderr };
    return { code: 1, stdout, stderr: Buffer.concat([stderr, Buffer.from(`ERROR ${message}\n`)]) };
  } catch (error) {
    return { code: hasCode(error, "usage") ? 2 : 1, stdout: "", stderr: `ERROR ${describeError(error)}\n` };
  }
}

function requestOf({ args, flags }: ReturnType<typeof parseArguments>, units: Machine["units"]): ExecRequest {
  const relation = relationOf(flags);
  const words = [...args];
  let unit: string | null = null;
  if (!flags.has("no-context")) {
    const named = flags.get("unit") ?? (words.length > 1 ? words.shift() : units?.length === 1 ? units[0] : undefined);
    if (named === undefined) throw badArgument("missing unit-name");
    unit = named.replace(/^unit-(.+)-(\d+)$/, "$1/$2");
    if (!isUnitName(unit)) throw badArgument(`"${named}" is not a valid unit name`);
    if (units && !units.includes(unit)) throw new GrigriError("not-found", `unit "${unit}" not found on this machine`);
  } else if (relation || flags.has("unit")) {
    throw badArgument("--no-context cannot be combined with a unit or a relation");
  }
  if (words.length === 0) throw badArgument("missing commands");
  return { unit, command: commandLine(words), relation };
}

function relationOf(flags: ReadonlyMap<string, string>): ExecRequest["relation"] {
  const [text, remoteUnit, remoteApplication] = ["relation", "remote-unit", "remote-app"].map((key) => flags.get(key));
  if (text === undefined) {
    if (remoteUnit ?? remoteApplication) throw badArgument("--remote-unit and --remote-app need a relation");
    return undefined;
  }
  const id = /^(?:.*:)?(\d{1,15})$/.exec(text)?.[1];
  if (id === undefined) throw badArgument(`invalid relation id "${text}"`);
  return { id: Number(id), remoteUnit, remoteApplication, force: flags.has("force-remote-unit") };
}
