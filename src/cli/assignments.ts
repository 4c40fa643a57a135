import type { Strings } from "../base/records.ts";
import { usageError } from "./flags.ts";

/** Reads `name=value` words. `form` is how help writes one. With `bare`, a name alone has the empty value. */
export function readAssignments(words: readonly string[], form: string, { bare = false } = {}): Strings {
  const values = new Map<string, string>();
  for (const word of words) {
    const [, name, value] = /^([^=]+)(?:=(.+))?$/s.exec(word) ?? [];
    if (name === undefined || (value === undefined && !bare)) throw usageError(`expected ${form}, not "${word}"`);
    if (values.has(name)) throw usageError(`"${name}" is given more than once`);
    values.set(name, value ?? "");
  }
  return Object.fromEntries(values);
}
