/** Users read any secret, and change only the model's own. */

import { GrigriError } from "../../base/errors.ts";
import { newSecretId, parseSecretUri, secretUri } from "../../base/secrets.ts";
import { notFound } from "../../base/suggest.ts";
import { shellWord } from "../../base/text.ts";
import { grant, isGranted, revoke } from "../../model/secret-access.ts";
import { modelOwner, pair, type SecretRevisionRow, type SecretRow } from "../../model/secret-rows.ts";
import { addSecret, editSecret, removeRevision, removeSecret, revisionsOf } from "../../model/secrets.ts";
import type { Model } from "../../model/world.ts";
import type { secretCalls } from "../../protocol/secrets.ts";
import { isNewContent, openContent, sealContent } from "../sealed-secrets.ts";
import { digest } from "../secrets.ts";
import { accessTo, secretDetails, tagOf } from "../views/secrets.ts";
import { edit, findApplication, findModel, type Handlers, requireAlive, requireLiveModel } from "./operation.ts";

function byUri(model: Model, text: string): SecretRow | undefined {
  const uri = parseSecretUri(text);
  return uri && (uri.model ?? model.row.uuid) === model.row.uuid ? model.secrets.get(uri.id) : undefined;
}

function findSecret(model: Model, name: string): SecretRow {
  const secret = byUri(model, name) ?? model.secrets.first("label", pair(modelOwner, name));
  if (secret) return secret;
  const names = model.secrets.where("owner", modelOwner).map(({ label }) => label);
  throw notFound("secret", name, names);
}

function findUserSecret(model: Model, name: string): SecretRow {
  const secret = findSecret(model, name);
  if (secret.owner === modelOwner) return secret;
  throw new GrigriError("conflict", `secret "${name}" belongs to ${secret.owner}`, {
    hint: "only its charm changes it, with the secret-* hook tools",
  });
}

function findRevision(model: Model, { id }: SecretRow, number: number): SecretRevisionRow {
  const revision = model.secretRevisions.get(pair(id, number));
  if (revision) return revision;
  const kept = revisionsOf(model, id).map((each) => each.revision);
  throw new GrigriError("not-found", `revision ${number} of secret "${id}" not found`, {
    hint: `its latest are: ${kept.slice(-10).join(", ")}`,
  });
}

function checkName(model: Model, name: string): void {
  if (name.startsWith("secret:") || /[=\p{Cc}]/u.test(name)) {
    // It is not quoted: with the name left out, this is the first KEY=VALUE.
    const hint = 'a name does not start with "secret:", and holds no "=" or control character';
    throw new GrigriError("invalid", "the secret's name is not valid", { hint });
  }
  if (model.secrets.first("label", pair(modelOwner, name))) {
    const hint = `"grigri update-secret ${shellWord(name)}" changes it`;
    throw new GrigriError("already-exists", `secret with name "${name}" already exists`, { hint });
  }
}

/** Why an application could not read the secret that one of its options names, if it could not. */
export function unreadableSecret(model: Model, application: string, uri: string): string | undefined {
  const secret = byUri(model, uri);
  if (!secret) return `this model has no ${uri}`;
  if (secret.owner !== modelOwner || isGranted(model, secret.id, application)) return undefined;
  return `"${application}" cannot read ${uri} until you run "grigri grant-secret ${secret.id} ${application}"`;
}

export const secretOperations: Handlers<keyof typeof secretCalls> = {
  "add-secret"(context, { name, description, content, ...params }) {
    const id = newSecretId(context.ports.random);
    edit(context, params, ({ model, at }) => {
      requireLiveModel(model);
      checkName(model, name);
      const sealed = sealContent(context.ports.vault, model, id, content);
      addSecret(model, { id, owner: modelOwner, label: name, description, sealed }, at);
    });
    return { uri: secretUri(id) };
  },

  "update-secret": (context, { name, description, content, autoPrune, ...params }) =>
    edit(context, params, ({ model, at, changes }) => {
      const { vault } = context.ports;
      const before = findUserSecret(model, params.secret);
      if (name !== undefined && name !== before.label) checkName(model, name);
      const isNew = content && isNewContent(vault, model, before, content);
      const sealed = isNew ? sealContent(vault, model, before.id, content) : undefined;
      const after = editSecret(model, before, { label: name, description, sealed, autoPrune }, at);
      if (after !== before)
        changes.push(`Updated secret "${after.label}"${isNew ? ` to revision ${after.latest}` : ""}`);
    }),

  "remove-secret": (context, params) =>
    edit(context, params, ({ model, at, changes }) => {
      const secret = findUserSecret(model, params.secret);
      if (params.revision === undefined) removeSecret(model, secret);
      else removeRevision(model, findRevision(model, secret, params.revision), at);
      const part = model.secrets.get(secret.id) ? `revision ${params.revision} of ` : "";
      changes.push(`Removed ${part}secret "${secret.label}"`);
    }),

  "grant-secret": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const { id, label } = findUserSecret(model, params.secret);
      for (const { name, life } of params.applications.map((each) => findApplication(model, each))) {
        requireAlive(`application "${name}"`, life === "dying");
        if (grant(model, { secret: id, target: name, relation: null }))
          changes.push(`Granted secret "${label}" to "${name}"`);
      }
    }),

  "revoke-secret": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const { id, label } = findUserSecret(model, params.secret);
      for (const { name } of params.applications.map((each) => findApplication(model, each))) {
        if (isGranted(model, id, name)) changes.push(`Revoked secret "${label}" from "${name}"`);
        revoke(model, model.secretGrants.where("access", pair(id, name)));
      }
    }),

  secrets(context, { owner, revisions, ...params }) {
    const model = findModel(context, params.model);
    const chosen = model.secrets
      .all()
      .filter((secret) => owner === undefined || owner === secret.owner || owner === tagOf(model, secret.owner));
    return Object.fromEntries(chosen.map((secret) => [secret.id, secretDetails(model, secret, revisions)]));
  },

  "show-secret"(context, params) {
    const model = findModel(context, params.model);
    const secret = findSecret(model, params.secret);
    const { sealed } = findRevision(model, secret, params.revision ?? secret.latest);
    const content = params.reveal ? openContent(context.ports.vault, model, secret.id, sealed) : undefined;
    const checksum = content && digest(JSON.stringify(content, Object.keys(content).sort()));
    const { revision, revisions, ...rest } = secretDetails(model, secret, params.revisions);
    return {
      id: secret.id,
      details: { revision, checksum, ...rest, content, revisions, access: accessTo(model, secret) },
    };
  },
};
