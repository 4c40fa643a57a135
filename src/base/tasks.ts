/** What the client, the controller and the agent all know of actions. */

import { own } from "./records.ts";
import { shellQuote } from "./text.ts";

/** The built-in action that runs a shell command. */
export const execAction = "juju-exec";

/** Juju's. `error` is there for filters: no task here ends so. */
export const taskStatuses = [
  "pending",
  "running",
  "aborting",
  "completed",
  "failed",
  "cancelled",
  "aborted",
  "error",
] as const;
export type TaskStatus = (typeof taskStatuses)[number];

export function isOver(status: TaskStatus): boolean {
  return status !== "pending" && status !== "running" && status !== "aborting";
}

/** An action's parameters or results. */
export type Values = Readonly<Record<string, unknown>>;

export const taskLimits = {
  /** Of the parameters, and of what `action-set` has set, as JSON. */
  valueCharacters: 2 ** 20,
  /** Of standard output, and again of standard error. */
  outputBytes: 2 ** 20,
  /** The newest lines of `action-log` that a task keeps. */
  logLines: 1000,
  /** The parts of a dotted key. */
  keyDepth: 32,
  unfinishedPerMachine: 100,
  /** A model forgets its oldest finished operations to stay within each of these three. */
  operations: 1000,
  tasks: 10_000,
  keptCharacters: 64 * 2 ** 20,
} as const;

export function isValues(value: unknown): value is Values {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A copy with the value at a dotted key's path. Whatever is in the way and is not a map is replaced. */
export function withValue(values: Values, [key = "", ...deeper]: readonly string[], value: unknown): Values {
  const inner = own(values, key);
  return { ...values, [key]: deeper.length === 0 ? value : withValue(isValues(inner) ? inner : {}, deeper, value) };
}

/** What a task printed. Its results hold that in base64 if it is not UTF-8. */
export function outputOf(results: Values, stream: "stdout" | "stderr"): Buffer {
  return Buffer.from(String(results[stream] ?? ""), results[`${stream}-encoding`] ? "base64" : "utf8");
}

/**
 * As Juju joins them: one word is a whole script. Of several, only those with a space, a double quote, a dollar sign
 * or a backslash are quoted, so that `;` and `|` keep their meaning.
 */
export function commandLine(words: readonly string[]): string {
  const isPlain = (word: string): boolean => words.length === 1 || /^[^\s"$\\]+$/.test(word);
  return words.map((word) => (isPlain(word) ? word : shellQuote(word))).join(" ");
}

/** In the root of a local machine, this empty file asks its cloud for a reboot. */
export const localRebootFile = ".grigri-reboot";
