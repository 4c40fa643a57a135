/** The store, for clients that leave it to the controller. */
import * as z from "zod";
import type { CharmDefinition } from "../charm/definition.ts";
import type { Origin } from "../charm/origin.ts";
import { mapOf } from "./collections.ts";
import { flag, model, names, text } from "./fields.ts";
import type { SuppliedResources } from "./resources.ts";

export const charmhubLimits = {
  /** Calls of one user. The others wait. */
  atOnce: 4,
} as const;

const revision = z.int().min(0);

const wanted = {
  model,
  /** Bare, with no scheme or revision. */
  name: text,
  channel: text.optional(),
  revision: revision.optional(),
  /** These two are by default what suits `to` and `constraints`. */
  base: text.optional(),
  architecture: text.optional(),
  to: names.default([]),
  constraints: text.default(""),
  /** If the base has no release, take another's. */
  force: flag,
};

export const charmhubCalls = {
  "resolve-charm": z.object(wanted),
  /** Leaves the charm and its resources on the controller as if they had been uploaded. */
  "fetch-charm": z.object({
    ...wanted,
    /** A revision, or null to leave one out. */
    resources: mapOf(text, revision.nullable()).default({}),
    /** Leave out the resources that are not named, too. */
    onlyNamed: flag,
  }),
};

export interface ResolvedCharm {
  readonly kind: "charm" | "bundle";
  readonly origin: Origin;
  /** Of this revision. Empty if it runs on any. */
  readonly bases: readonly string[];
}

export interface FetchedCharm {
  readonly sha256: string;
  readonly origin: Origin;
  readonly definition: CharmDefinition;
  readonly resources: SuppliedResources;
}

export interface CharmhubResults {
  "resolve-charm": ResolvedCharm;
  "fetch-charm": FetchedCharm;
}
