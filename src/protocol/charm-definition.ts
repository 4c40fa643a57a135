import * as z from "zod";
import type { CharmDefinition } from "../charm/definition.ts";
import { mostEndpoints } from "../charm/relations.ts";
import { listOf, mapOf } from "./collections.ts";
import { sha256, text } from "./fields.ts";

const prose = z.string();
const whole = z.int().min(0);
const strings = mapOf(text, z.string());

/** A charm as a client has read it, for a dry run. What is stored is always read from the archive itself. */
export const charmDefinition = z.object({
  name: text,
  summary: prose,
  description: prose,
  subordinate: z.boolean(),
  kubernetes: z.boolean(),
  endpoints: listOf(
    z.object({
      name: text,
      role: z.enum(["provider", "requirer", "peer"]),
      interface: text,
      scope: z.enum(["global", "container"]),
      limit: whole.nullable(),
      optional: z.boolean(),
    }),
    mostEndpoints + 1,
  ),
  extraBindings: z.array(text),
  options: mapOf(
    text,
    z.object({
      type: z.enum(["string", "int", "float", "boolean", "secret"]),
      default: z.union([z.string(), z.number(), z.boolean()]).exactOptional(),
      description: prose,
    }),
  ),
  bases: z.array(z.object({ base: text, architectures: z.array(text) })),
  storage: listOf(
    z.object({
      name: text,
      kind: z.enum(["filesystem", "block"]),
      minimum: whole,
      maximum: whole.nullable(),
      minimumSize: whole,
      location: text,
      readOnly: z.boolean(),
      shared: z.boolean(),
    }),
  ),
  resources: z.array(z.object({ name: text, type: z.enum(["file", "oci-image"]), filename: text, description: prose })),
  actions: mapOf(
    text,
    z.object({ description: prose, parallel: z.boolean(), executionGroup: text, schema: mapOf(text, z.unknown()) }),
  ),
  unmetAssumptions: z.array(prose),
  lxdProfile: z.object({ description: prose, config: strings, devices: mapOf(text, strings) }).nullable(),
  revision: whole,
  beneath: sha256.exactOptional(),
}) as z.ZodType<CharmDefinition, CharmDefinition>;
