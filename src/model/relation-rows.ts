import type { Strings } from "../base/records.ts";
import type { Life } from "./entities.ts";

/** In a peer relation, both ends are the same. */
export type RelationRow = Readonly<{
  id: number;
  life: Life;
  since: number;
  interface: string;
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
export type BagRow = Readonly<{ relation: number; owner: string; data: Strings; version: number }>;
