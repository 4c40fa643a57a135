/** The controller's certificate authorities. There are no rows until the first rotation. */
import { spec } from "./table.ts";

export type AuthorityRow = Readonly<{
  serial: number;
  /** `current` signs the server's certificate. `next` is trusted beside it. A `retired` one is not handed out. */
  stage: "next" | "current" | "retired";
  cert: string;
  /** Null once it is retired. */
  sealedKey: string | null;
  /** This authority as the one before it signed it. Whoever trusts only that one follows this to the server. */
  link: string | null;
  /** When it was first handed out. */
  since: number;
  /** Those who have called from a client that trusts it. */
  users: readonly string[];
}>;

export const authoritySpecs = { authorities: spec<AuthorityRow>((row) => String(row.serial)) };
