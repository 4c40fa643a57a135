import { asGrigriError, GrigriError, hasCode } from "../base/errors.ts";
import { showRequests } from "../host/debug.ts";
import { catalogue } from "./catalogue.ts";
import { type Command, globalFlags } from "./command.ts";
import { showFailure, showStacks } from "./failure.ts";
import { findCommand } from "./find-command.ts";
import { parseCommandLine, spellingsOf, usageError } from "./flags.ts";
import { beQuiet, tell } from "./terminal.ts";

const unsupportedEverywhere = ["--verbose", "-v", "--show-log", "--logging-config"];

/** Runs one command line, and resolves to its exit code. */
export async function run(words: readonly string[]): Promise<number> {
  try {
    return await dispatch(words);
  } catch (error) {
    showFailure(asGrigriError(error));
    if (words.includes("--debug")) showStacks(error);
    return hasCode(error, "usage") ? 2 : 1;
  }
}

async function dispatch(words: readonly string[]): Promise<number> {
  const globals = Object.entries(globalFlags).flatMap(([name, flag]) => spellingsOf(name, flag));
  const at = words.findIndex((word) => !globals.includes(word));
  const word = words[at] === "--version" ? "version" : words[at];
  if (word === undefined) return dispatch(["help"]);
  if (word.startsWith("-")) throw usageError(`expected a command before ${word}`, "flags follow the command's name");

  const { name, command } = await findCommand(catalogue, word);
  try {
    const unsupported = [...unsupportedEverywhere, ...(command.unsupported ?? [])];
    const known = { ...command.flags, ...globalFlags };
    const { args, flags } = parseCommandLine(words.toSpliced(at, 1), known, unsupported, command.passesOn);
    if (flags.help) return await dispatch(["help", name]);
    if (!command.passesOn) checkArguments(name, command, args);
    beQuiet(flags.quiet);
    showRequests(flags.debug ? (line) => tell(`DEBUG ${line}`) : undefined);
    return (await command.run(args, flags, catalogue)) ?? 0;
  } catch (error) {
    if (!hasCode(error, "usage") || error.hint) throw error;
    throw GrigriError.fromJSON({ ...error.toJSON(), hint: `see "grigri help ${name}"` });
  }
}

function checkArguments(name: string, { arguments: pattern = "", examples }: Command, args: readonly string[]): void {
  // Most often the word belongs after a flag, which an example shows sooner than the whole help.
  const refusal = (message: string): GrigriError => {
    const forms = [`[FLAGS] ${pattern}`, ...examples].map((words) => `grigri ${name} ${words}`.trimEnd());
    return new GrigriError("usage", message, { detail: `usage: ${forms.join("\n  e.g. ")}` });
  };
  const expected = pattern.split(" ").filter((word) => word !== "");
  const missing = expected[args.length];
  if (missing !== undefined && !missing.startsWith("[")) throw refusal(`missing ${missing.replace("...", "")}`);
  const extra = args[expected.length];
  if (extra !== undefined && !pattern.includes("...")) throw refusal(`unexpected argument "${extra}"`);
  if (args.includes("")) throw usageError("an argument is empty");
}
