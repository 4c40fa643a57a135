/** The command lines of `ssh` and `scp`: targets, OpenSSH's own options, and the rest. */
import { GrigriError } from "../../base/errors.ts";

export interface Target {
  readonly user: string | undefined;
  /** A machine, a unit, or `APP/leader`. */
  readonly name: string;
}

export type Option = Readonly<{ letter: string; value?: string }>;
export type Location = Readonly<{ target?: Target; path: string }>;

/** The letters of the options that take a value. */
const valued = { ssh: "BDEFIJLOPQRSWbceilmopw", scp: "DFJPSXcilo" };
const targetForm = /^(?:(\w[\w.-]*)@)?(\d+(?:\/lxd\/\d+)?|[a-z][a-z\d-]*\/(?:\d+|leader))$/;

export const spell = (options: readonly Option[]): string[] =>
  options.flatMap(({ letter, value }) => (value === undefined ? [`-${letter}`] : [`-${letter}`, value]));

export const among = (options: readonly Option[], letters: string): Option[] =>
  options.filter(({ letter }) => letters.includes(letter));

function readTarget(word: string): Target {
  const [, user, name] = targetForm.exec(word) ?? [];
  if (name) return { user, name };
  throw new GrigriError("usage", `${JSON.stringify(word)} is not a machine or a unit`, {
    hint: "write one as 0, 0/lxd/1, web/0 or web/leader, after USER@ if you like",
  });
}

/**
 * Moves the next words to `options`, as getopt does. `words` is backwards, since taking from the front of a long array
 * moves all the rest.
 */
function takeOptions(program: keyof typeof valued, words: string[], options: Option[]): void {
  while (/^-(?!-$)./s.test(words.at(-1) ?? "")) {
    const word = words.pop() ?? "";
    if (word.startsWith("--")) {
      const hint = `grigri's own flags come first, straight after "${program}"`;
      throw new GrigriError("usage", `${word} is not an option of OpenSSH's ${program}`, { hint });
    }
    for (let at = 1; at < word.length; at++) {
      const letter = word.charAt(at);
      if (!valued[program].includes(letter)) {
        options.push({ letter });
        continue;
      }
      const value = word.slice(at + 1) || words.pop();
      if (value === undefined) throw new GrigriError("usage", `${program}'s option -${letter} needs a value`);
      options.push({ letter, value });
      break;
    }
  }
}

export function readSshWords(given: readonly string[]): { target: Target; options: Option[]; command: string } {
  const words = given.toReversed();
  const options: Option[] = [];
  takeOptions("ssh", words, options);
  const word = words.pop();
  if (word === undefined) throw new GrigriError("usage", "missing TARGET");
  const target = readTarget(word);
  takeOptions("ssh", words, options);
  if (words.at(-1) === "--") words.pop();
  takeOptions("ssh", words, options);
  // As OpenSSH joins them, for the machine's shell to read.
  return { target, options, command: words.reverse().join(" ") };
}

function readLocation(word: string): Location {
  const colon = word.indexOf(":");
  const before = word.slice(0, Math.max(colon, 0));
  if (word === "") throw new GrigriError("usage", "a path is empty");
  // To scp, a colon after a slash is part of a file's name.
  if (!targetForm.test(before) && (before === "" || before.includes("/"))) return { path: word };
  return { target: readTarget(before), path: word.slice(colon + 1) };
}

export function readScpWords(given: readonly string[]): { options: Option[]; locations: Location[] } {
  const words = given.toReversed();
  const options: Option[] = [];
  const paths: string[] = [];
  let takesOptions = true;
  while (words.length > 0) {
    if (takesOptions) takeOptions("scp", words, options);
    const word = words.pop();
    if (takesOptions && word === "--") takesOptions = false;
    else if (word !== undefined) paths.push(word);
  }
  if (paths.length < 2) throw new GrigriError("usage", "give a source and a destination");
  const [own] = among(options, "SDR");
  if (own) throw new GrigriError("usage", `scp's option -${own.letter} is not supported: grigri makes the connections`);
  return { options, locations: paths.map(readLocation) };
}

/** scp's older protocol hands a path to the machine's shell. Wildcards and `~` work in both, and nothing else may. */
export function escapeForShell(path: string): string {
  if (path.includes("\n")) throw new GrigriError("invalid", "scp cannot copy a path that has a line break");
  return path.replace(/[^\w/.*?[\]~\P{ASCII}-]/gu, "\\$&");
}
