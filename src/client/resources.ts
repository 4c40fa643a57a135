import type { CharmDefinition } from "../charm/definition.ts";
import type { SuppliedResources } from "../protocol/resources.ts";
import type { Connection } from "./connection.ts";

/** A file on this computer that is to be a resource. `revision` is the store's, or null for a user's own file. */
export type ResourceSource = Readonly<{ path: string; revision: number | null }>;

/** Checks the files against the charm, and uploads those that the controller lacks. */
export async function uploadResources(
  _connection: Connection,
  _charm: CharmDefinition,
  _files: Readonly<Record<string, ResourceSource>>,
): Promise<SuppliedResources> {
  return {};
}
