/** `key=value`, `key=@file` and files of settings, as `--config`, `config` and `model-config` take them. */
import { isUtf8 } from "node:buffer";
import { GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";
import { decodeText, maxTextBytes, readSmallFile, readTextFile, tooLarge } from "../host/text-file.ts";
import { commaList, list, text, toggle, usageError } from "./flags.ts";

export const configFlag = {
  config: list("KEY=VALUE|KEY=@FILE|FILE", "A setting, or a YAML file of them; may be repeated"),
};

export const changeFlags = {
  file: text("FILE", "Set what this YAML file holds; - is stdin"),
  reset: commaList("KEY,...", "Return these to their defaults"),
};

export const readOnlyFlag = {
  "ignore-read-only-fields": toggle("Pass over the settings in --file that cannot be changed"),
};

const isPair = (word: string): boolean => /^[^=/]*=/.test(word);

/** Unlike a YAML file, a value's file is taken byte for byte. */
function readValue(path: string): string {
  if (path === "") throw usageError("@ must be followed by the name of a file");
  const bytes = readSmallFile(path);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new GrigriError("invalid", `cannot use ${path} as a value: it is not UTF-8 text`, {
    hint: "encode it first, with base64 for example",
  });
}

function readPairs(pairs: readonly string[]): Strings {
  const settings = new Map<string, string>();
  for (const pair of pairs) {
    const equals = pair.indexOf("=");
    const [key, value] = [pair.slice(0, equals), pair.slice(equals + 1)];
    if (key === "") throw usageError("a setting has no key before its =");
    if (settings.has(key)) throw usageError(`"${key}" is set more than once`);
    settings.set(key, value.startsWith("@") ? readValue(value.slice(1)) : value);
  }
  return Object.fromEntries(settings);
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > maxTextBytes) throw tooLarge("stdin", maxTextBytes);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), "stdin");
}

/** A file's text, or with `-` stdin's, and what to call it. */
export async function readInput(path: string): Promise<{ text: string; file: string }> {
  return path === "-" ? { text: await readStdin(), file: "stdin" } : { text: readTextFile(path), file: path };
}

/** An application, whose section of the file is read, or a reader for the whole file. */
type FileForm = string | undefined | ((text: string, file: string) => Strings);

async function readFile(path: string, form: FileForm): Promise<Strings> {
  const { text, file } = await readInput(path);
  if (typeof form === "function") return form(text, file);
  const { parseSettingsFile } = await import("../charm/settings-file.ts");
  return parseSettingsFile(text, file, form);
}

/** Later files win over earlier ones, and pairs over all files. With an application, a file has a section for it. */
export async function readConfigFlag(words: readonly string[], application?: string): Promise<Strings> {
  let settings: Strings = {};
  for (const file of words.filter((word) => !isPair(word))) {
    settings = { ...settings, ...(await readFile(file, application)) };
  }
  return { ...settings, ...readPairs(words.filter(isPair)) };
}

export type SettingsRequest =
  | { readonly kind: "read"; readonly key: string | undefined }
  | { readonly kind: "change"; readonly set: Strings; readonly reset: string[] };

/** What a command such as `config` was asked to do. */
export async function readSettingsRequest(
  words: readonly string[],
  { file, reset }: { file: string | undefined; reset: string[] },
  form?: FileForm,
): Promise<SettingsRequest> {
  const pairs = words.filter(isPair);
  const [key, another] = words.filter((word) => !isPair(word));
  if (another !== undefined) throw usageError("only one key can be read at a time", "to set a key, write KEY=VALUE");
  if (pairs.length === 0 && file === undefined && reset.length === 0) return { kind: "read", key };
  if (key !== undefined) throw usageError(`cannot read "${key}" while changing settings`, "to set it, write KEY=VALUE");
  const given = readPairs(pairs);
  const both = reset.find((each) => Object.hasOwn(given, each));
  if (both !== undefined) throw usageError(`"${both}" cannot be both set and reset`);
  const fromFile = Object.entries(file === undefined ? {} : await readFile(file, form));
  const kept = Object.fromEntries(fromFile.filter(([name]) => !reset.includes(name)));
  return { kind: "change", set: { ...kept, ...given }, reset };
}
