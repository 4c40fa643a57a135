import type { CommandSet, Level, Scope } from "../base/access.ts";
import { spec } from "./table.ts";

/** A user who has not been removed. Their row in `users` holds the password, and stays while they own a model. */
export type AccountRow = Readonly<{
  name: string;
  displayName: string;
  disabled: boolean;
  since: number;
  lastLogin: number | null;
  /** The one-time key of a registration string. */
  invitation: Readonly<{ hash: string; expires: number }> | null;
}>;

/** `hash` is of the token that a login gave. */
export type SessionRow = Readonly<{ hash: string; account: string; since: number }>;

/** `target` is a model's UUID, a cloud's name, or "" for the controller. */
export type Target = Readonly<{ scope: Scope; target: string }>;
export type GrantRow = Target & Readonly<{ account: string; level: Level }>;

/** A credential without one of these is for superusers alone. */
export type CredentialOwnerRow = Readonly<{ cloud: string; name: string; account: string }>;

export type BlockRow = Readonly<{ commands: CommandSet; message: string }>;

export function targetKey({ scope, target }: Target): string {
  return `${scope} ${target}`;
}

export function grantKey(account: string, target: Target): string {
  return `${account} ${targetKey(target)}`;
}

/** The controller's own tables. */
export const accessControllerSpecs = {
  accounts: spec<AccountRow>((row) => row.name),
  sessions: spec<SessionRow, "account">((row) => row.hash, { account: (row) => [row.account] }),
  grants: spec<GrantRow, "account" | "target">((row) => grantKey(row.account, row), {
    account: (row) => [row.account],
    target: (row) => [targetKey(row)],
  }),
  credentialOwners: spec<CredentialOwnerRow, "account">((row) => `${row.cloud}/${row.name}`, {
    account: (row) => [row.account],
  }),
};

/** Each model's. */
export const accessSpecs = {
  blocks: spec<BlockRow>((row) => row.commands),
};
