/** What the tools that read and write string maps have in common. */
import { GrigriError } from "../../base/errors.ts";
import { own, type Strings } from "../../base/records.ts";
import { utf8Length } from "../../base/text.ts";
import { limits } from "../../protocol/wire.ts";
import { splitAtEquals } from "./arguments.ts";
import { badArgument, type Flag, type ToolCall } from "./tool.ts";

export const fileFlag: Flag = { value: "FILE", help: "a YAML or JSON map of settings; - reads standard input" };
export const keyValueArgs = { usage: "[KEY=VALUE ...]", most: Number.POSITIVE_INFINITY };

/** One value, null if it is missing, or for no key or `-` the whole map in the order of its keys. */
export function select<T>(map: Readonly<Record<string, T>>, key = "-"): T | null | Record<string, T> {
  if (key !== "-" && key !== "") return own(map, key) ?? null;
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The map in `--file`, overridden by the `key=value` arguments. */
export async function readPatch({ args, flags, io }: ToolCall): Promise<Strings> {
  const pairs = args.map((word) => {
    const pair = splitAtEquals(word);
    if (!pair?.[0]) throw badArgument(`expected "key=value", got "${word}"`);
    return pair;
  });
  const file = flags.get("file");
  const fromFile = file ? await parseMap(await (file === "-" ? io.readStdin() : io.readFile(file)), file) : {};
  const patch = { ...fromFile, ...Object.fromEntries(pairs) };
  // JavaScript objects lose this key on the way to the store, and a write must not vanish in silence.
  if (Object.hasOwn(patch, "__proto__")) throw badArgument('"__proto__" cannot be used as a key');
  return patch;
}

async function parseMap(text: string, file: string): Promise<Strings> {
  const name = file === "-" ? "standard input" : file;
  return jsonStrings(text) ?? (await import("./yaml-settings.ts")).yamlStrings(text, name);
}

/** What ops sends, read without loading the YAML parser. */
function jsonStrings(text: string): Strings | undefined {
  try {
    const map: unknown = JSON.parse(text);
    if (typeof map !== "object" || map === null || Array.isArray(map)) return undefined;
    return Object.values(map).every((value) => typeof value === "string") ? (map as Strings) : undefined;
  } catch {
    return undefined;
  }
}

export function checkSize(what: string, settings: Strings): void {
  const texts = Object.entries(settings).flat();
  // A UTF-16 code unit takes three bytes at most, which settles nearly every case without encoding.
  if (texts.reduce((sum, text) => sum + text.length * 3, 0) <= limits.bagBytes) return;
  const bytes = texts.reduce((sum, text) => sum + utf8Length(text), 0);
  if (bytes > limits.bagBytes) {
    throw new GrigriError("too-large", `${what} would take ${bytes} bytes, over the limit of ${limits.bagBytes}`);
  }
}
