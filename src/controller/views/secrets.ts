/** Secrets as Juju shows them to users and to their owners, without content. */
import { compareNames, unitTag } from "../../base/names.ts";
import { secretTime } from "../../base/secrets.ts";
import { relationKey } from "../../model/relations.ts";
import { modelOwner, type SecretRow } from "../../model/secret-rows.ts";
import { latestOf, revisionsOf } from "../../model/secrets.ts";
import type { ModelView } from "../../model/world.ts";
import type { SecretAccess, SecretDetails, SecretInfo } from "../../protocol/secrets.ts";

export function tagOf(model: ModelView, name: string): string {
  if (name === modelOwner) return `model-${model.row.uuid}`;
  return name.includes("/") ? unitTag(name) : `application-${name}`;
}

export function accessTo(model: ModelView, secret: SecretRow): SecretAccess[] | undefined {
  const scopeOf = (relation: number | null): string =>
    relation === null
      ? tagOf(model, modelOwner)
      : `relation-${relationKey(model.relations.need(relation)).replaceAll(":", ".").replace(" ", "#")}`;
  const grants = model.secretGrants.where("secret", secret.id).sort((a, b) => compareNames(a.id, b.id));
  if (grants.length === 0) return undefined;
  return grants.map(({ target, relation }) => ({
    target: tagOf(model, target),
    scope: scopeOf(relation),
    role: "view",
  }));
}

export function secretDetails(model: ModelView, secret: SecretRow, withRevisions: boolean): SecretDetails {
  const revisions = (withRevisions ? revisionsOf(model, secret.id) : undefined)?.map((each) => ({
    revision: each.revision,
    backend: "internal",
    created: secretTime(each.created),
    updated: secretTime(each.updated),
    expires: secretTime(each.expires),
  }));
  return {
    revision: secret.latest,
    expires: secretTime(latestOf(model, secret).expires),
    rotation: secret.rotation ?? undefined,
    rotates: secretTime(secret.rotates),
    owner: secret.owner,
    description: secret.description || undefined,
    [secret.owner === modelOwner ? "name" : "label"]: secret.label || undefined,
    created: secretTime(secret.created),
    updated: secretTime(secret.updated),
    revisions,
  };
}

export function secretInfo(model: ModelView, secret: SecretRow): SecretInfo {
  const { revision, description, rotation, expires: expiry, rotates } = secretDetails(model, secret, false);
  const owner = secret.owner.includes("/") ? "unit" : "application";
  const access = accessTo(model, secret);
  return { revision, label: secret.label, owner, description, rotation, expiry, rotates, access };
}
