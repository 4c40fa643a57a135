import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { GrigriError } from "../base/errors.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import { findFileResource } from "../charm/resources.ts";
import { cannotRead, tooLarge } from "../host/text-file.ts";
import type { SuppliedResources } from "../protocol/resources.ts";
import { limits } from "../protocol/wire.ts";
import type { Connection } from "./connection.ts";

/** A file on this computer that is to be a resource. `revision` is the store's, or null for a user's own file. */
export type ResourceSource = Readonly<{ path: string; revision: number | null }>;

/** By name: a revision in the store, or a file. */
export type ResourceChoices = Readonly<Record<string, number | ResourceSource>>;

/** For a local charm. */
export function onlyFiles(resources: ResourceChoices): Record<string, ResourceSource> {
  const entries = Object.entries(resources).map(([name, source]) => {
    if (typeof source !== "number") return [name, source];
    throw new GrigriError("invalid", `resource "${name}" has no revision ${source}: the charm is not from the store`, {
      hint: `for a file of that name, write ${name}=./${source}`,
    });
  });
  return Object.fromEntries(entries);
}

/** Checks the files against the charm, and uploads those that the controller lacks. */
export async function uploadResources(
  connection: Connection,
  charm: CharmDefinition,
  files: Readonly<Record<string, ResourceSource>>,
): Promise<SuppliedResources> {
  for (const name of Object.keys(files)) findFileResource(charm, name);
  const read = await Promise.all(
    Object.entries(files).map(async ([name, source]) => ({
      name,
      path: source.path,
      file: await readResource(source),
    })),
  );
  for (const { path, file } of read) await connection.uploadResource(path, file.sha256);
  return Object.fromEntries(read.map(({ name, file }) => [name, file]));
}

/** What the controller is told of a file. It sends nothing. */
export async function readResource({ path, revision }: ResourceSource): Promise<SuppliedResources[string]> {
  try {
    const stat = statSync(path);
    if (!stat.isFile()) throw new GrigriError("invalid", `cannot use ${path} as a resource: it is not a file`);
    if (stat.size > limits.resourceBytes) throw tooLarge(path, limits.resourceBytes);
    const [sha256, sha384] = [createHash("sha256"), createHash("sha384")];
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
      sha256.update(chunk);
      sha384.update(chunk);
    }
    return { sha256: sha256.digest("hex"), fingerprint: sha384.digest("hex"), size: stat.size, revision };
  } catch (error) {
    throw cannotRead(path, error);
  }
}
