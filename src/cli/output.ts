/** `--format`, `--output` and `--color`, and reporting what a call changed. */
import { writeFileSync } from "node:fs";
import { describeError, GrigriError } from "../base/errors.ts";
import type { Changed } from "../protocol/results.ts";
import { choice, type Flag, refuseTogether, text, toggle } from "./flags.ts";
import { printable, printableJson } from "./render/text.ts";
import { localZone, utcZone, type Zone } from "./render/time.ts";
import { isTerminal, note, print, warn } from "./terminal.ts";

export const outputFlag = { output: text("FILE", "Write to this file instead of stdout", { short: "o" }) };

/** The first format is the default. */
export function formatFlags<const T extends string>(...formats: [T, ...T[]]): typeof outputFlag & { format: Flag<T> } {
  const flag = choice(formats, `Output format (default ${formats[0]})`);
  return { format: { ...flag, read: (values) => flag.read(values) ?? formats[0] }, ...outputFlag };
}

export const colorFlags = {
  color: toggle("Use colour even when not on a terminal"),
  "no-color": toggle("Use no colour"),
};

export function wantsColor(flags: { color: boolean; "no-color": boolean; output: string | undefined }): boolean {
  refuseTogether(flags, ["color", "no-color"]);
  if (flags.color || flags["no-color"]) return flags.color;
  return !process.env.NO_COLOR && flags.output === undefined && isTerminal(process.stdout);
}

export const utcFlag = { utc: toggle("Show times in UTC") };

export function zoneOf({ utc }: { utc: boolean }): Zone {
  return utc ? utcZone : localZone;
}

export async function serialize(value: unknown, format: "json" | "yaml"): Promise<string> {
  if (format === "json") return `${printableJson(value)}\n`;
  const { writeYaml } = await import("../charm/yaml.ts");
  return writeYaml(JSON.parse(JSON.stringify(value)));
}

export async function emit(content: string, file: string | undefined, mode: "w" | "a" = "w"): Promise<void> {
  if (file === undefined) return print(content);
  try {
    // Private, because settings and `--show-password` can hold secrets.
    writeFileSync(file, content, { flag: mode, mode: 0o600 });
  } catch (cause) {
    throw new GrigriError("storage-failed", `cannot write ${file}`, { cause, detail: describeError(cause) });
  }
}

export async function emitDocument(
  value: unknown,
  { format, output }: { format: "json" | "yaml"; output: string | undefined },
): Promise<void> {
  await emit(await serialize(value, format), output);
}

/** Exact for a program, and harmless on a terminal. */
export function emitPlain(text: string, file: string | undefined): Promise<void> {
  return emit(file === undefined && process.stdout.isTTY ? printable(text) : text, file);
}

/** One setting's value. */
export function emitValue(value: unknown, file: string | undefined): Promise<void> {
  return emitPlain(`${value ?? ""}\n`, file);
}

/** A dry run's lines are what was asked for, so they go to stdout. */
export async function reportChanges({ changes, warnings }: Changed, dryRun = false): Promise<void> {
  for (const warning of warnings) warn(warning);
  if (changes.length === 0) note("Nothing to change.");
  else if (!dryRun) note(changes.join("\n"));
  else {
    await print(`${printable(changes.join("\n"))}\n`);
    note("This was a dry run: nothing has changed.");
  }
}
