import type { KeyPair } from "../../host/certificates.ts";
import type { AuthorityRow } from "../../model/authority-rows.ts";

/** Whatever holds the server's certificate. */
export interface AuthorityPort {
  /** The authority that signed what the server now presents. */
  readonly signer: KeyPair;
  /** What may be handed out: the server already answers to it. */
  readonly trusted: string;
  /** Presents a certificate that fits these rows, which are on disk. With none, the signer stays. */
  follow(rows: readonly AuthorityRow[]): Promise<void>;
  /** Makes a new authority, and has the signer vouch for it. Stores nothing. */
  successor(name: string): Promise<KeyPair & { readonly link: string }>;
}
