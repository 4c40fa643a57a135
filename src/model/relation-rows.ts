import type { Strings } from "../base/records.ts";
import type { Life } from "./entities.ts";

/** In a peer relation, both ends are the same. */
export type RelationRow = Readonly<{
  id: number;
  life: Life;
  since: number;
  interface: string;
  /** In container scope, a unit sees only the units that are, or run beside, its own principal. */
  scope: "global" | "container";
  provider: string;
  providerEndpoint: string;
  requirer: string;
  requirerEndpoint: string;
}>;

/** A unit's place in a relation, and what its charm has been told of it. */
export type MemberRow = Readonly<{
  relation: number;
  unit: string;
  created: boolean;
  /** The version of each remote unit's bag. 0 means that it has joined, and its first `changed` is owed. */
  known: Readonly<Record<string, number>>;
  knownApplication: number;
}>;

/** Relation data, of a unit or an application. It lasts as long as the relation. */
export type BagRow = Readonly<{
  relation: number;
  owner: string;
  /** For a unit's bag in container scope: the principal unit in whose family alone it can be read. */
  family: string | null;
  data: Strings;
  version: number;
}>;
