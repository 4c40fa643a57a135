import * as z from "zod";
import type { ErrorJson } from "../base/errors.ts";

const pem = z
  .string()
  .max(2 ** 20)
  .optional();
const tlsFiles = z.strictObject({ sslrootcert: pem, sslcert: pem, sslkey: pem });
/** The content of the files that a URL names. */
export type TlsFiles = z.output<typeof tlsFiles>;

export const databaseCalls = {
  /** Resolves once a copy has gone in. The controller then restarts, and copies what has changed since. */
  "move-database": z.strictObject({ url: z.string(), tls: tlsFiles.default({}) }),
  "database-status": z.strictObject({}),
};

export interface MoveState {
  /** Its URL without the password, once the state is in PostgreSQL. */
  readonly database?: string | undefined;
  readonly moving: boolean;
  /** Of the latest move. */
  readonly failure?: ErrorJson | undefined;
}

export type DatabaseResults = Record<keyof typeof databaseCalls, MoveState>;
