/** Granting and revoking, which three facades do alike. */
import * as z from "zod";
import { GrigriError } from "../../../base/errors.ts";
import { bulk, type Method, told } from "../facade.ts";
import { list, struct, text, untag } from "../params.ts";

const change = struct({
  action: z.enum(["grant", "revoke"]),
  access: text,
  "user-tag": text,
  "model-tag": text,
  "cloud-tag": text,
});

export function modifyAccess(scope: "controller" | "model" | "cloud"): Method {
  return bulk(struct({ changes: list(change) }), "changes", async (visit, { action, access: level, ...tags }) => {
    const target = scope === "controller" ? {} : { [scope]: untag(scope, tags[`${scope}-tag`]) };
    const changed = await visit.call(action, { level, user: untag("user", tags["user-tag"]), ...target });
    // Clients take success to mean that this is now the user's level.
    if (action === "grant" && changed.changes.length === 0)
      throw new GrigriError("already-exists", `user already has "${level}" access or greater`);
    return told(changed);
  });
}
