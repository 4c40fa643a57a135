/** A secret's life: its revisions, what its hooks settle, and its end with its owner. */
import { GrigriError } from "../base/errors.ts";
import type { SecretHook } from "../base/hooks.ts";
import { nextRotation, parseSecretUri, type RotatePolicy, secretLimits } from "../base/secrets.ts";
import type { ApplicationRow, Delivery, RelationRow, UnitRow } from "./entities.ts";
import { revoke } from "./secret-access.ts";
import { modelOwner, pair, type SecretRevisionRow, type SecretRow } from "./secret-rows.ts";
import type { Model, ModelView, Moment } from "./world.ts";

/** How soon `secret-rotate` or `secret-expired` is repeated for an owner that did nothing about it. */
const reminderMs = 300_000;

/** A running total, so that no write has to add up every revision. */
const bytesCounter = "secret bytes";

/** What is left out stays as it is. `sealed` makes a new revision, and `expires` is the latest revision's. */
export type SecretEdit = Readonly<{
  sealed?: string | undefined;
  label?: string | undefined;
  description?: string | undefined;
  rotation?: RotatePolicy | undefined;
  expires?: number | undefined;
  autoPrune?: boolean | undefined;
}>;

export function revisionsOf(model: ModelView, id: string): SecretRevisionRow[] {
  return model.secretRevisions.where("secret", id).sort((a, b) => a.revision - b.revision);
}

export function latestOf(model: ModelView, secret: SecretRow): SecretRevisionRow {
  return model.secretRevisions.need(pair(secret.id, secret.latest));
}

export function isUnused(model: ModelView, secret: SecretRow, { revision }: SecretRevisionRow): boolean {
  return revision !== secret.latest && !model.secretReaders.first("tracked", pair(secret.id, revision));
}

export function addSecret(
  model: Model,
  { id, owner, ...edit }: SecretEdit & Readonly<{ id: string; owner: string; sealed: string }>,
  at: Moment,
): SecretRow {
  if (model.secrets.get(id)) throw new GrigriError("already-exists", `secret "${id}" already exists`);
  if (model.secrets.size >= secretLimits.perModel) {
    const hint = "remove those that are no longer needed";
    throw new GrigriError("too-large", `a model holds at most ${secretLimits.perModel} secrets`, { hint });
  }
  const blank = { label: "", description: "", latest: 0, highest: 0, rotation: null, rotates: null, autoPrune: false };
  const secret = model.secrets.put({ id, owner, ...blank, rotating: "no", created: at.wall, updated: at.wall });
  return editSecret(model, secret, edit, at);
}

export function editSecret(model: Model, before: SecretRow, edit: SecretEdit, at: Moment): SecretRow {
  const { sealed, expires } = edit;
  const { label = before.label, description = before.description } = edit;
  const { rotation = before.rotation, autoPrune = before.autoPrune } = edit;
  const secret = sealed === undefined ? before : addRevision(model, before, sealed, at);
  const latest = latestOf(model, secret);
  const redated = expires !== undefined && expires !== latest.expires;
  if (redated)
    model.secretRevisions.update(latest, { expires, reminder: expires, expiredDue: false, updated: at.wall });
  const patch = { label, description, rotation, autoPrune };
  const isSame = Object.entries(patch).every(([field, value]) => before[field as keyof typeof patch] === value);
  if (isSame && !redated && sealed === undefined) return before;
  const restarts = rotation !== before.rotation || (sealed !== undefined && before.rotating !== "no");
  const schedule = restarts && ({ rotates: nextRotation(rotation, at.wall), rotating: "no" } as const);
  return model.secrets.update(secret, { ...patch, ...schedule, updated: at.wall });
}

function addRevision(model: Model, secret: SecretRow, sealed: string, at: Moment): SecretRow {
  const { id, owner } = secret;
  makeRoom(model, secret, sealed.length);
  const revision = secret.highest + 1;
  const fresh = { expires: null, reminder: null, expiredDue: false, unused: "no" } as const;
  model.secretRevisions.put({ secret: id, revision, owner, sealed, ...fresh, created: at.wall, updated: at.wall });
  model.counters.put({ name: bytesCounter, next: storedBytes(model) + sealed.length });
  return model.secrets.update(secret, { latest: revision, highest: revision });
}

/** Many charms ignore `secret-remove` and must still be able to rotate, so their unused revisions go. A user is asked. */
function makeRoom(model: Model, secret: SecretRow, bytes: number): void {
  const revisions = revisionsOf(model, secret.id);
  const spare = secret.owner === modelOwner ? [] : revisions.filter((each) => isUnused(model, secret, each));
  for (let count = revisions.length; ; count--) {
    const isFull = storedBytes(model) + bytes > secretLimits.modelBytes;
    if (!isFull && count < secretLimits.revisions) return;
    const oldest = spare.shift();
    if (!oldest) {
      const message = isFull
        ? `a model holds at most ${secretLimits.modelBytes / 2 ** 20} MiB of secrets`
        : `a secret has at most ${secretLimits.revisions} revisions`;
      const hint = 'remove some with "grigri remove-secret --revision", or use "grigri update-secret --auto-prune"';
      throw new GrigriError("too-large", message, { hint });
    }
    deleteRevision(model, oldest);
  }
}

function storedBytes(model: ModelView): number {
  return model.counters.get(bytesCounter)?.next ?? 0;
}

function deleteRevision(model: Model, revision: SecretRevisionRow): void {
  model.secretRevisions.delete(revision);
  model.counters.put({ name: bytesCounter, next: storedBytes(model) - revision.sealed.length });
}

/** A secret goes with its last revision. Without its latest, the one before takes that place. */
export function removeRevision(model: Model, removed: SecretRevisionRow, at: Moment): void {
  const secret = model.secrets.need(removed.secret);
  deleteRevision(model, removed);
  if (removed.revision !== secret.latest) return;
  const previous = revisionsOf(model, secret.id).at(-1);
  if (previous) {
    model.secretRevisions.update(previous, { unused: "no" });
    model.secrets.update(secret, { latest: previous.revision, updated: at.wall });
  } else removeSecret(model, secret);
}

export function removeSecret(model: Model, secret: SecretRow): void {
  for (const reader of model.secretReaders.where("secret", secret.id)) model.secretReaders.delete(reader);
  for (const grant of model.secretGrants.where("secret", secret.id)) model.secretGrants.delete(grant);
  for (const revision of model.secretRevisions.where("secret", secret.id)) deleteRevision(model, revision);
  model.secrets.delete(secret);
}

function forget(model: Model, name: string): void {
  for (const secret of model.secrets.where("owner", name)) removeSecret(model, secret);
  for (const grant of model.secretGrants.where("target", name)) model.secretGrants.delete(grant);
}

export function forgetUnitSecrets(model: Model, unit: UnitRow): void {
  forget(model, unit.name);
  forgetReading(model, unit);
}

/** A charm that is installed afresh has read nothing, and must not be held to an old revision. */
export function forgetReading(model: Model, unit: UnitRow): void {
  for (const reader of model.secretReaders.where("unit", unit.name)) model.secretReaders.delete(reader);
}

export function forgetApplicationSecrets(model: Model, application: ApplicationRow): void {
  forget(model, application.name);
}

export function forgetRelationSecrets(model: Model, relation: RelationRow): void {
  revoke(model, model.secretGrants.where("relation", relation.id));
}

/** The secret that a hook is about, unless it has been removed. */
export function secretOf(model: ModelView, hook: SecretHook): SecretRow | undefined {
  return model.secrets.get(parseSecretUri(hook.secret)?.id ?? "");
}

/** Comes after the hook's own writes, so whatever is still due is what the charm has left undone. */
export function recordSecretHook(model: Model, unit: UnitRow, { hook, version = 0 }: Delivery, at: Moment): void {
  if (!("secret" in hook)) return;
  const secret = secretOf(model, hook);
  if (!secret) return;
  const reader = model.secretReaders.get(pair(secret.id, unit.name));
  const revision = model.secretRevisions.get(pair(secret.id, hook.revision ?? 0));
  const again = at.wall + reminderMs;
  if (hook.kind === "secret-changed" && reader) model.secretReaders.update(reader, { told: version });
  if (hook.kind === "secret-rotate" && secret.rotating === "due")
    model.secrets.update(secret, { rotating: "told", rotates: again });
  if (hook.kind === "secret-expired" && revision?.expiredDue)
    model.secretRevisions.update(revision, { expiredDue: false, reminder: again });
  if (hook.kind === "secret-remove" && revision?.unused === "due")
    model.secretRevisions.update(revision, { unused: "told" });
}
