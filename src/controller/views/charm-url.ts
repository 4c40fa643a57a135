import { storeCharmUrl } from "../../charm/origin.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import type { ModelView } from "../../model/world.ts";

/** Juju's name for the application's charm, or for an earlier archive of it. */
export function charmUrl(model: ModelView, { charm, charmRevision, origin }: ApplicationRow, sha256 = charm): string {
  const { definition, revision: earlier } = model.charms.need(sha256);
  const revision = sha256 === charm ? charmRevision : earlier;
  if (!origin) return `local:${definition.name}-${revision}`;
  return storeCharmUrl({ ...origin, revision });
}
