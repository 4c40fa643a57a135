/** What users and agents say to the controller about secrets. */
import * as z from "zod";
import { type RotatePolicy, rotatePolicies, type SecretContent, secretLimits } from "../base/secrets.ts";
import { listOf, mapOf } from "./collections.ts";
import { flag, model, names, text } from "./fields.ts";
import type { Changed } from "./results.ts";

const id = z.string().regex(/^[\da-z]{20}$/);
const words = z.string().min(1).max(secretLimits.textLength);
const content = mapOf(text, z.string());
const revision = z.int().min(1);
const run = z.int();

/** All that one hook did to one secret. What is left out stays as it is. */
const secretWrite = z.object({
  id,
  /** Present if the hook made it. */
  owner: z.enum(["unit", "application"]).optional(),
  /** From `seal-secret`. The agent saves a hook's writes to disk, so they never hold content in clear. */
  sealed: z.string().optional(),
  label: words.optional(),
  description: words.optional(),
  rotation: z.enum(rotatePolicies).optional(),
  expires: z.int().min(-62_167_219_200_000).max(253_402_300_799_999).optional(),
  /** The unit tracks the revision that this makes. */
  refresh: z.boolean().optional(),
  /** In order. A revocation with no relation is for all of them. */
  access: z.array(z.object({ allow: z.boolean(), target: text, relation: z.int().nullable() })).optional(),
  /** The whole secret, or these revisions. */
  remove: z.union([z.literal("all"), listOf(revision)]).optional(),
});
export type SecretWrite = z.infer<typeof secretWrite>;

export const secretWrites = listOf(secretWrite, secretLimits.perHook);
export type SecretWrites = z.infer<typeof secretWrites>;

/** `secret` is a URI, an id or a name. */
const one = { model, secret: text };

export const secretCalls = {
  "add-secret": z.object({ model, name: words, description: words.optional(), content }),
  "update-secret": z.object({
    ...one,
    name: words.optional(),
    description: words.optional(),
    content: content.optional(),
    autoPrune: z.boolean().optional(),
  }),
  "remove-secret": z.object({ ...one, revision: revision.optional(), dryRun: flag }),
  "grant-secret": z.object({ ...one, applications: names }),
  "revoke-secret": z.object({ ...one, applications: names }),
  /** `owner` is a name or a tag. */
  secrets: z.object({ model, owner: text.optional(), revisions: flag }),
  "show-secret": z.object({ ...one, revisions: flag, reveal: flag, revision: revision.optional() }),
};

export type SecretAccess = Readonly<{ target: string; scope: string; role: "view" }>;

/** Juju's form. Times are RFC 3339. */
export interface SecretDetails {
  readonly revision: number;
  readonly checksum?: string | undefined;
  readonly expires?: string | undefined;
  readonly rotation?: RotatePolicy | undefined;
  readonly rotates?: string | undefined;
  readonly owner: string;
  readonly description?: string | undefined;
  readonly name?: string | undefined;
  readonly label?: string | undefined;
  readonly created: string;
  readonly updated: string;
  readonly content?: SecretContent | undefined;
  readonly revisions?: readonly SecretRevisionDetails[] | undefined;
  readonly access?: readonly SecretAccess[] | undefined;
}

type SecretRevisionDetails = Readonly<{
  revision: number;
  backend: string;
  created: string;
  updated: string;
  expires?: string | undefined;
}>;

export type SecretResults = Record<"update-secret" | "remove-secret" | "grant-secret" | "revoke-secret", Changed> & {
  "add-secret": { readonly uri: string };
  /** By id. */
  secrets: Readonly<Record<string, SecretDetails>>;
  "show-secret": { readonly id: string; readonly details: SecretDetails };
};

export const secretAgentCalls = {
  /** Those of the unit and of its application. */
  "own-secrets": z.object({ run }),
  /** By id, or else by label. With both, it sets the label. Labels and tracking change at once, as in Juju. */
  "read-secret": z.object({
    run,
    id: id.optional(),
    label: words.optional(),
    mode: z.enum(["tracked", "peek", "refresh"]),
  }),
  /** Encrypts content for that one secret, and stores nothing. */
  "seal-secret": z.object({ run, id, content }),
};

/** What `secret-info-get` prints. */
export interface SecretInfo {
  readonly revision: number;
  readonly label: string;
  readonly owner: "unit" | "application";
  readonly description?: string | undefined;
  readonly rotation?: RotatePolicy | undefined;
  readonly expiry?: string | undefined;
  readonly rotates?: string | undefined;
  readonly access?: readonly SecretAccess[] | undefined;
}

export type SecretAgentResults = {
  "own-secrets": { readonly leader: boolean; readonly secrets: Readonly<Record<string, SecretInfo>> };
  "read-secret": { readonly id: string; readonly content: SecretContent };
  "seal-secret": string;
};
