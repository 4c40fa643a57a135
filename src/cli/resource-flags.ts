/** `NAME=FILE` and `NAME=REVISION`, as `refresh --resource` and `attach-resource` take them. */
import { GrigriError } from "../base/errors.ts";
import { absolutePath } from "../client/deploy.ts";
import type { ResourceSource } from "../client/resources.ts";
import { readAssignments } from "./assignments.ts";

export type ResourceWords = Readonly<Record<string, number | ResourceSource>>;

/** As in Juju, digits alone are a revision in the store. */
export function readResources(words: readonly string[]): ResourceWords {
  const entries = Object.entries(readAssignments(words, "NAME=FILE or NAME=REVISION")).map(([name, value]) => [
    name,
    /^\d{1,9}$/.test(value) ? Number(value) : { path: absolutePath(value), revision: null },
  ]);
  return Object.fromEntries(entries);
}

/** For a local charm. */
export function onlyFiles(resources: ResourceWords): Record<string, ResourceSource> {
  const entries = Object.entries(resources).map(([name, source]) => {
    if (typeof source !== "number") return [name, source];
    throw new GrigriError("invalid", `resource "${name}" has no revision ${source}: the charm is not from the store`, {
      hint: `for a file of that name, write ${name}=./${source}`,
    });
  });
  return Object.fromEntries(entries);
}
