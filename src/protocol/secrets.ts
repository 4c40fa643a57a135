import * as z from "zod";

/** What a hook did to secrets. */
export const secretWrites = z.object({});
export type SecretWrites = z.infer<typeof secretWrites>;

export const secretCalls = {};
export type SecretResults = {};

export const secretAgentCalls = {};
export type SecretAgentResults = {};
