import * as z from "zod";
import type { ResourceSpec } from "../charm/definition.ts";
import type { ResourceContent } from "../model/resource-rows.ts";
import { mapOf } from "./collections.ts";
import { model, sha256, text } from "./fields.ts";
import type { Changed } from "./results.ts";

const suppliedResource = z.object({
  sha256,
  /** The SHA-384, which is only shown. */
  fingerprint: z
    .string()
    .regex(/^[0-9a-f]{96}$/)
    .optional(),
  size: z.int().min(0),
  /** The store's, or null for a user's own file. */
  revision: z.int().min(0).nullable(),
});

/** By name, files that were uploaded beforehand. */
export const suppliedResources = mapOf(text, suppliedResource).default({});
export type SuppliedResources = z.output<typeof suppliedResources>;

/** What an agent needs to fetch a resource. */
export interface ResourceFile {
  readonly name: string;
  readonly filename: string;
  readonly sha256: string;
}

export const resourceCalls = {
  /** `of` is an application or a unit. */
  resources: z.object({ model, of: text }),
  "attach-resource": z.object({ model, application: text, resources: suppliedResources }),
};

/** By name. One that has not been given, or asked for, has no key. */
export type ResourceContents = Readonly<Record<string, ResourceContent>>;

export interface ResourceListing {
  readonly application: string;
  readonly declared: readonly ResourceSpec[];
  readonly given: ResourceContents;
  /** What `resource-get` last gave each unit. */
  readonly units: Readonly<Record<string, ResourceContents>>;
}

export interface ResourceResults {
  resources: ResourceListing;
  "attach-resource": Changed;
}

export const resourceAgentCalls = {
  /** Also lets the machine download it. Rejects with `not-found`. */
  "resource-get": z.object({ run: z.int(), name: text }),
};

export interface ResourceAgentResults {
  "resource-get": ResourceFile;
}
