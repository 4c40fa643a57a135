/** Command lines in Juju's dialect: flags and arguments in any order, `--flag=false`, `-n3`, and `--` to end flags. */
import { parseDuration } from "../base/duration.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import { closest } from "../base/suggest.ts";

interface Spelling {
  readonly short?: string;
  readonly alias?: string;
}

export interface Flag<T> extends Spelling {
  readonly help: string;
  /** Stands for the value in help. A flag without one takes no value. */
  readonly placeholder?: string;
  /** For a flag whose value may be left out: what it then is, and which following words count as a value. */
  readonly optional?: { readonly implied: string; readonly matches: RegExp };
  /** Turns each value that was given, in order, into what the command sees. */
  read(values: readonly string[]): T;
}

export type Flags = Readonly<Record<string, Flag<unknown>>>;
export type FlagValues<F extends Flags> = { readonly [Name in keyof F]: ReturnType<F[Name]["read"]> };

export function usageError(message: string, hint?: string): GrigriError {
  return new GrigriError("usage", message, { hint });
}

export function toggle(help: string, spelling?: Spelling): Flag<boolean> {
  const read = (values: readonly string[]): boolean => {
    const value = values.at(-1) ?? "false";
    if (value !== "true" && value !== "false") throw usageError(`"${value}" is neither true nor false`);
    return value === "true";
  };
  return { ...spelling, help, read };
}

/** Undefined unless it is given, for a default that depends on something else. */
export function optionalToggle(help: string): Flag<boolean | undefined> {
  return { help, read: (values) => (values.length > 0 ? toggle(help).read(values) : undefined) };
}

/** Keeps every value of a flag that may be repeated. */
export function list(placeholder: string, help: string, spelling?: Spelling): Flag<string[]> {
  return { ...spelling, placeholder, help, read: (values) => [...values] };
}

export function commaList(placeholder: string, help: string): Flag<string[]> {
  const read = (values: readonly string[]): string[] =>
    values.flatMap((value) => value.split(",")).map((item) => nonEmpty(item.trim()));
  return { placeholder, help, read };
}

function single<T>(
  placeholder: string,
  help: string,
  spelling: Spelling | undefined,
  parse: (value: string) => T,
): Flag<T | undefined> {
  return { ...spelling, placeholder, help, read: (values) => values.map(parse).at(-1) };
}

/** An unset shell variable must not quietly select the default. */
function nonEmpty(value: string): string {
  if (value === "") throw usageError("its value is empty");
  return value;
}

export function text(placeholder: string, help: string, spelling?: Spelling): Flag<string | undefined> {
  return single(placeholder, help, spelling, nonEmpty);
}

export function whole(help: string, least: number, most: number, spelling?: Spelling): Flag<number | undefined> {
  return single("N", help, spelling, (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw usageError(`"${value}" is not a whole number from ${least} to ${most}`);
  });
}

/** Node's timers cannot count much further. */
const longestDurationMs = 500 * 3_600_000;

/** In ms. */
export function duration(help: string, spelling?: Spelling): Flag<number | undefined> {
  return single("DURATION", help, spelling, (value) => {
    const ms = parseDuration(value);
    if (ms > longestDurationMs) throw usageError(`"${value}" is longer than 500h`);
    return ms;
  });
}

export function oneOf<const T extends string>(choices: readonly T[], value: string): T {
  const choice = choices.find((each) => each.toLowerCase() === value.toLowerCase());
  if (choice === undefined) throw usageError(`"${value}" is not supported`, `choose from: ${choices.join(", ")}`);
  return choice;
}

export function choice<const T extends string>(
  choices: readonly T[],
  help: string,
  spelling?: Spelling,
): Flag<T | undefined> {
  return single(choices.join("|"), help, spelling, (value) => oneOf(choices, value));
}

export function spellingsOf(name: string, { short, alias }: Spelling): string[] {
  return [short && `-${short}`, `--${name}`, alias && `--${alias}`].filter((each) => each !== undefined);
}

/** `unsupported` lists the spellings that Juju has and we lack, which are refused as such rather than as slips. */
export function parseCommandLine<F extends Flags>(
  words: readonly string[],
  flags: F,
  unsupported: readonly string[] = [],
  passesOn = false,
): { args: string[]; flags: FlagValues<F> } {
  const entries = Object.entries(flags).map(([name, flag]) => ({ name, flag, values: [] as string[] }));
  const bySpelling = new Map(entries.flatMap((each) => spellingsOf(each.name, each.flag).map((key) => [key, each])));
  const args: string[] = [];
  const rest = words.toReversed();
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word === "--") break;
    const [, long, longValue, short, shortValue] = /^(?:(--[^=]*)(?:=(.*))?|(-.)(?:=?(.+))?)$/s.exec(word) ?? [];
    const spelling = long ?? short;
    if (spelling === undefined) {
      args.push(word);
      if (passesOn) break;
      continue;
    }
    // `-model` is a slip for `--model`, not `-m odel`.
    if (word.length > 2 && bySpelling.has(`-${word}`)) throw usageError(`unknown flag ${word}`, `write -${word}`);
    const entry = bySpelling.get(spelling);
    if (!entry && passesOn && short)
      throw usageError(`unknown flag ${short}`, `if it is OpenSSH's, put "--" before it`);
    if (!entry) throw unknownFlag(spelling, [...bySpelling.keys()], unsupported);
    entry.values.push(longValue ?? shortValue ?? takeValue(spelling, entry.flag, rest));
  }
  const values = entries.map(({ name, flag, values }) => {
    try {
      return [name, flag.read(values)];
    } catch (error) {
      throw usageError(`invalid --${name}: ${describeError(error)}`, (error as GrigriError).hint);
    }
  });
  return { args: args.concat(rest.reverse()), flags: Object.fromEntries(values) };
}

function takeValue(spelling: string, { placeholder, optional }: Flag<unknown>, rest: string[]): string {
  if (placeholder === undefined) return "true";
  if (optional && !optional.matches.test(rest.at(-1) ?? "")) return optional.implied;
  const value = rest.pop();
  if (value === undefined || value.startsWith("--")) throw usageError(`${spelling} needs a value: ${placeholder}`);
  return value;
}

function unknownFlag(spelling: string, known: readonly string[], unsupported: readonly string[]): GrigriError {
  if (unsupported.includes(spelling)) return usageError(`Juju's flag ${spelling} is not supported`);
  const names = known.filter((each) => each.startsWith("--")).map((each) => each.slice(2));
  const likely = spelling.startsWith("--") ? closest(spelling.slice(2), names) : undefined;
  // A private key starts with dashes too.
  return usageError(`unknown flag ${spelling.split(/\s/, 1)[0]}`, likely && `did you mean --${likely}?`);
}

/** Refuses a command line on which both flags are set. */
export function refuseTogether<V>(values: V, ...pairs: (readonly [keyof V & string, keyof V & string])[]): void {
  for (const [a, b] of pairs) {
    if (isSet(values[a]) && isSet(values[b])) throw usageError(`--${a} cannot be combined with --${b}`);
  }
}

export function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== undefined && value !== false;
}
