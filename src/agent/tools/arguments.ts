/** The argument syntax of Juju's tools: flags anywhere, `--flag=v`, `--flag v`, `-f v`, `-fv`, and `--` to end them. */
import { own } from "../../base/records.ts";
import { badArgument, type Flag, type ToolCall } from "./tool.ts";

export function parseArguments(
  argv: readonly string[],
  known: Readonly<Record<string, Flag>>,
): Pick<ToolCall, "args" | "flags"> {
  const args: string[] = [];
  const flags = new Map<string, string>();
  const words = argv.values();
  for (const word of words) {
    if (word === "--") return { args: [...args, ...words], flags };
    if (word === "-" || !word.startsWith("-")) {
      args.push(word);
      continue;
    }
    const { written, name, attached } = splitFlag(word, known);
    const flag = own(known, name);
    if (flag === undefined) throw badArgument(`option provided but not defined: ${written}`);
    if (flag.value !== undefined) {
      const value: string | undefined = attached ?? words.next().value;
      if (value === undefined) throw badArgument(`option needs an argument: ${written}`);
      flags.set(name, value);
    } else if (/^(1|t|true)$/i.test(attached ?? "true")) {
      flags.set(name, "true");
    } else if (/^(0|f|false)$/i.test(attached ?? "")) {
      flags.delete(name);
    } else {
      throw badArgument(`invalid value "${attached}" for option ${written}: expected true or false`);
    }
  }
  return { args, flags };
}

function splitFlag(
  word: string,
  known: Readonly<Record<string, Flag>>,
): { written: string; name: string; attached: string | undefined } {
  if (word.startsWith("--")) {
    const [written, attached] = splitAtEquals(word) ?? [word, undefined];
    return { written, name: written.slice(2), attached };
  }
  const name = Object.keys(known).find((long) => known[long]?.short === word[1]) ?? "";
  return { written: word.slice(0, 2), name, attached: word.length > 2 ? word.slice(2).replace(/^=/, "") : undefined };
}

export function splitAtEquals(word: string): [string, string] | undefined {
  const equals = word.indexOf("=");
  return equals < 0 ? undefined : [word.slice(0, equals), word.slice(equals + 1)];
}
