/** `NAME=FILE` and `NAME=REVISION`, as `refresh --resource` and `attach-resource` take them. */
import { absolutePath } from "../client/deploy.ts";
import type { ResourceChoices } from "../client/resources.ts";
import { readAssignments } from "./assignments.ts";

/** As in Juju, digits alone are a revision in the store. */
export function readResources(words: readonly string[]): ResourceChoices {
  const entries = Object.entries(readAssignments(words, "NAME=FILE or NAME=REVISION")).map(([name, value]) => [
    name,
    /^\d{1,9}$/.test(value) ? Number(value) : { path: absolutePath(value), revision: null },
  ]);
  return Object.fromEntries(entries);
}
