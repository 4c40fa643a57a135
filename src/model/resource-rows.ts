/** The rows of a model's resources. See entities.ts for the conventions. */
import { spec } from "./table.ts";

export type ResourceContent = Readonly<{
  sha256: string;
  /** The SHA-384 that Juju shows, or "" if the uploader gave none. */
  fingerprint: string;
  size: number;
  /** The store's, or null for a user's own file. */
  revision: number | null;
  since: number;
}>;

/** The file that an application has for one of the resources that its charm declares. */
export type ResourceRow = Readonly<{ application: string; name: string; content: ResourceContent }>;

/** What `resource-get` last gave a unit. */
export type UnitResourceRow = Readonly<{ unit: string; name: string; content: ResourceContent }>;

/** `owner` is an application or a unit. */
export function resourceKey(owner: string, name: string): string {
  return `${owner} ${name}`;
}

export const resourceSpecs = {
  resources: spec<ResourceRow, "application">((row) => resourceKey(row.application, row.name), {
    application: (row) => [row.application],
  }),
  unitResources: spec<UnitResourceRow, "unit">((row) => resourceKey(row.unit, row.name), { unit: (row) => [row.unit] }),
};
