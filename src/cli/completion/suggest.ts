/** Completes a command line from the placeholders in its command's help, so that a new command needs nothing more. */
import { own } from "../../base/records.ts";
import type { CallParams } from "../../protocol/operations.ts";
import { type Catalogue, globalFlags } from "../command.ts";
import { findCommand } from "../find-command.ts";
import { type Flag, type Flags, spellingsOf } from "../flags.ts";
import { controllerNames, entityNames, modelNames } from "./names.ts";

type EntityKind = CallParams<"entity-names">["kinds"][number];

/** Asks the script for the shell's own completion of paths. */
const files = "<files>";
/** Charms choose some names. One that a shell could read as more than text is not offered. */
const plainWord = /^[\w@%+=:,./-]+$/;

const entityKinds: Readonly<Record<string, readonly EntityKind[]>> = {
  APP: ["application"],
  UNIT: ["unit"],
  MACHINE: ["machine"],
  STORAGE: ["storage"],
  ACTION: ["action"],
  SETTING: ["option"],
  ENTITY: ["application", "unit", "machine"],
  SELECTOR: ["application", "unit", "machine"],
  TARGET: ["unit", "machine"],
};
const pathKinds = ["FILE", "PATH", "BUNDLE", "SOURCE", "CHARM"];

/** What a placeholder means where its usual meaning does not hold, by command or flag. */
function meaning(owner: string, placeholder: string): string {
  if (placeholder === "NAME" && /controller$|^unregister$/.test(owner)) return "CONTROLLER";
  if (placeholder === "NAME" && owner === "show-status-log") return "ENTITY";
  if (placeholder === "TARGET" && owner === "switch") return "MODEL";
  if (placeholder === "KEY" && owner === "config") return "SETTING";
  return placeholder === "COMMAND" && owner !== "help" ? "" : placeholder;
}

type Line = Readonly<{ catalogue: Catalogue; args: readonly string[]; model: string | undefined }>;

function commandNames(catalogue: Catalogue, typed: string): string[] {
  const entries = Object.values(catalogue).flatMap((group) => Object.entries(group));
  const names = entries.map(([name]) => name).filter((name) => name.startsWith(typed));
  return names.length > 0 ? names : entries.flatMap(([, { aliases = [] }]) => aliases);
}

async function valuesFor(line: Line, owner: string, pattern: string, typed: string): Promise<readonly string[]> {
  if (/^[a-z\d-]+(\|[a-z\d-]+)+$/i.test(pattern) && /[a-z]/.test(pattern)) return pattern.split("|");
  const wanted = (pattern.match(/[A-Z]+/g) ?? []).map((placeholder) => meaning(owner, placeholder));
  if (wanted.some((kind) => pathKinds.includes(kind))) return [files];
  if (wanted.includes("COMMAND")) return commandNames(line.catalogue, typed);
  if (wanted.includes("MODEL")) return modelNames(typed);
  if (wanted.includes("CONTROLLER")) return controllerNames();
  const kinds = [...new Set(wanted.flatMap((kind) => own(entityKinds, kind) ?? []))];
  if (kinds.length === 0) return [];
  const listed = typed.slice(0, typed.lastIndexOf(",") + 1);
  const names = await entityNames(line.model, { kinds, of: line.args[0], prefix: typed.slice(listed.length) });
  return names.map((name) => listed + name);
}

/** The placeholders that the next argument may stand for. */
function nextPattern(usage: string, args: readonly string[]): string {
  const patterns = usage.split(" ");
  const repeating = patterns.findIndex((pattern) => pattern.includes("..."));
  if (repeating < 0 || args.length < repeating) return patterns[args.length] ?? "";
  const [same = "", following] = patterns.slice(repeating);
  if (following === undefined) return same;
  if (same.startsWith("[")) return `${same} ${following}`;
  if (args.length === repeating) return same;
  // As in `UNIT... ACTION`, where the first word that is no unit ends the list.
  return args.slice(repeating).every((arg) => arg.includes("/")) ? `${same} ${following}` : "";
}

/** Unlike the real parser, this one takes a line that is unfinished or wrong. */
function readLine(words: readonly string[], flags: Flags) {
  const bySpelling = new Map<string, { name: string; flag: Flag<unknown> }>();
  for (const [name, flag] of Object.entries(flags))
    for (const spelling of spellingsOf(name, flag)) bySpelling.set(spelling, { name, flag });
  const args: string[] = [];
  let model: string | undefined;
  let open: ReturnType<typeof bySpelling.get>;
  for (const word of words) {
    if (open?.name === "model") model = word;
    else if (!open && !word.startsWith("-")) args.push(word);
    else if (!open) model = /^(?:--model=|-m=?)(.+)/.exec(word)?.[1] ?? model;
    const next = open ? undefined : bySpelling.get(word);
    open = next?.flag.placeholder && !next.flag.optional ? next : undefined;
  }
  return { bySpelling, args, model, open };
}

async function candidates(catalogue: Catalogue, before: readonly string[], typed: string): Promise<readonly string[]> {
  const at = before.findIndex((word) => !word.startsWith("-"));
  if (at < 0) return commandNames(catalogue, typed);
  if (before.includes("--")) return [];
  const { name, command } = await findCommand(catalogue, before[at] ?? "");
  const { bySpelling, args, model, open } = readLine(before.slice(at + 1), { ...command.flags, ...globalFlags });
  const line = { catalogue, args, model };
  if (open) return valuesFor(line, open.name, open.flag.placeholder ?? "", typed);
  if (!typed.startsWith("-")) return valuesFor(line, name, nextPattern(command.arguments ?? "", args), typed);
  const [, spelling = "", value = ""] = /^(--[^=]+)=(.*)$/.exec(typed) ?? [];
  const joined = bySpelling.get(spelling);
  if (!joined) return [...bySpelling.keys()].filter((each) => each.startsWith("--"));
  const values = await valuesFor(line, joined.name, joined.flag.placeholder ?? "", value);
  return values.map((each) => (each === files ? each : `${spelling}=${each}`));
}

/** `words` follow the program's name, and the last is the one to complete. */
export async function suggest(catalogue: Catalogue, words: readonly string[]): Promise<string[]> {
  const typed = words.at(-1) ?? "";
  const found = await candidates(catalogue, words.slice(0, -1), typed);
  return found.filter((word) => word === files || (word.startsWith(typed) && plainWord.test(word)));
}
