import * as z from "zod";
import { sha256, text } from "./fields.ts";

/** By name, files that were uploaded beforehand. `revision` is the store's, or null for a user's own file. */
export const suppliedResources = z
  .record(text, z.object({ sha256, size: z.int().min(0), revision: z.int().min(0).nullable() }))
  .default({});
export type SuppliedResources = z.output<typeof suppliedResources>;

/** What an agent needs to fetch a resource. */
export interface ResourceFile {
  readonly name: string;
  readonly filename: string;
  readonly sha256: string;
}

export const resourceCalls = {};
export type ResourceResults = {};

export const resourceAgentCalls = {};
export type ResourceAgentResults = {};
