import * as z from "zod";
import { names, text } from "./fields.ts";
import type { Changed } from "./results.ts";

const mostMembers = 7;

export const memberCalls = {
  members: z.object({}),
  /** Adds machines until there are `count` members. On `local` it only checks: the client starts the daemons. */
  "enable-ha": z.object({
    count: z.int().min(1).max(mostMembers),
    constraints: text.default(""),
    to: names.default([]),
  }),
};

export interface MemberStatus {
  /** On a hosted controller, its machine in the `controller` model. */
  readonly name: string;
  readonly role: "owner" | "standby" | "joining" | "leaving" | "lost";
  readonly addresses: readonly string[];
  readonly release?: Readonly<{ version: string; id: string }> | undefined;
  /** Why it is joining, or lost. */
  readonly reason?: string | undefined;
  /** It will not join without a user's help. */
  readonly stuck?: boolean | undefined;
}

export interface MemberResults {
  /** None for a controller on SQLite. */
  members: readonly MemberStatus[];
  "enable-ha": Changed;
}

/** What the `controller` errand installs. Paths are absolute, and contents are base64. The last file completes it. */
export type MemberKit = Readonly<{ home: string; service: string; files: readonly (readonly [string, string])[] }>;
