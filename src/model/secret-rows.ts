/** The rows of a model's secrets. Every time here is wall time: rotation and expiry follow the calendar. */
import type { RotatePolicy } from "../base/secrets.ts";
import { spec } from "./table.ts";

/** The owner of a user's secret, as Juju shows it. No application has this name. */
export const modelOwner = "<model>";

export type SecretRow = Readonly<{
  id: string;
  /** A unit, an application or `modelOwner`. */
  owner: string;
  /** The owner's label, which for a user's secret is its name. Empty if it has none. */
  label: string;
  description: string;
  latest: number;
  /** The highest revision that it has ever had, so that no number is used twice. */
  highest: number;
  rotation: RotatePolicy | null;
  /** When `secret-rotate` next falls due. */
  rotates: number | null;
  /** Whether a new revision is wanted, and whether the owner has been told so. */
  rotating: "no" | "due" | "told";
  autoPrune: boolean;
  created: number;
  updated: number;
}>;

export type SecretRevisionRow = Readonly<{
  secret: string;
  revision: number;
  /** The secret's, so that an owner's due hooks are found without a scan. */
  owner: string;
  /** Encrypted. */
  sealed: string;
  expires: number | null;
  /** When `secret-expired` next falls due. */
  reminder: number | null;
  expiredDue: boolean;
  /** Whether it is old and has no reader left, and whether the owner has been told so. */
  unused: "no" | "due" | "told";
  created: number;
  updated: number;
}>;

/** Leave for a unit or an application to read. A charm's grant belongs to a relation, and a user's to none. */
export type SecretGrantRow = Readonly<{ id: string; secret: string; target: string; relation: number | null }>;

/** A unit that has read a secret. An owner that reads its own is one too. */
export type SecretReaderRow = Readonly<{
  secret: string;
  unit: string;
  label: string;
  /** Null once it has lost access, so that it holds no revision back. */
  tracked: number | null;
  /** The latest revision that it knows of. */
  told: number;
}>;

/** A key, or an index's value, of two parts. Only the second may hold a space. */
export function pair(first: string, second: string | number): string {
  return `${first} ${second}`;
}

export const secretSpecs = {
  secrets: spec<SecretRow, "owner" | "label" | "due">((row) => row.id, {
    owner: (row) => [row.owner],
    label: (row) => [row.label ? pair(row.owner, row.label) : null],
    due: (row) => [row.rotating === "due" ? row.owner : null],
  }),
  secretRevisions: spec<SecretRevisionRow, "secret" | "due">((row) => pair(row.secret, row.revision), {
    secret: (row) => [row.secret],
    due: (row) => [row.expiredDue || row.unused === "due" ? row.owner : null],
  }),
  secretGrants: spec<SecretGrantRow, "secret" | "target" | "relation" | "access">((row) => row.id, {
    secret: (row) => [row.secret],
    target: (row) => [row.target],
    relation: (row) => [row.relation],
    access: (row) => [pair(row.secret, row.target)],
  }),
  secretReaders: spec<SecretReaderRow, "secret" | "unit" | "label" | "tracked">((row) => pair(row.secret, row.unit), {
    secret: (row) => [row.secret],
    unit: (row) => [row.unit],
    label: (row) => [row.label ? pair(row.unit, row.label) : null],
    tracked: (row) => [row.tracked === null ? null : pair(row.secret, row.tracked)],
  }),
};
