/** What `deploy` was pointed at. Large transfers are put off until its flags have been checked. */

import type { Origin } from "../charm/origin.ts";
import { isBundle } from "../host/bundle-source.ts";
import { type LocalCharm, readCharm } from "../host/charm-source.ts";
import type { SuppliedResources } from "../protocol/resources.ts";
import type { Connection } from "./connection.ts";
import { onlyFiles, type ResourceChoices, type ResourceSource, readResource, uploadResources } from "./resources.ts";

export interface Supplied {
  readonly charm: LocalCharm;
  readonly resources: SuppliedResources;
  readonly origin?: Origin;
  /** If the source's name holds one. */
  readonly base?: string;
}

export type Located =
  | { bundle(): Promise<string> }
  /** `supply` uploads the resources, unless it is a dry run. */
  | { readonly name: string; supply(connection: Connection, dryRun: boolean): Promise<Supplied> };

/** What the controller would be told of these files, had they been uploaded. */
async function describeFiles(files: Readonly<Record<string, ResourceSource>>): Promise<SuppliedResources> {
  const entries = Object.entries(files).map(async ([name, file]) => [name, await readResource(file)]);
  return Object.fromEntries(await Promise.all(entries));
}

export async function locatePath(path: string, choices: ResourceChoices): Promise<Located> {
  if (await isBundle(path)) return { bundle: async () => path };
  const files = onlyFiles(choices);
  const charm = await readCharm(path);
  const supply = async (connection: Connection, dryRun: boolean): Promise<Supplied> => ({
    charm,
    resources: await (dryRun ? describeFiles(files) : uploadResources(connection, charm.definition, files)),
  });
  return { name: charm.definition.name, supply };
}
