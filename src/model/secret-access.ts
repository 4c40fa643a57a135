/** Who may read or change a secret, by which label, and which revision each reader tracks. */
import { applicationOf } from "../base/names.ts";
import { labelTaken } from "../base/secrets.ts";
import { pair, type SecretGrantRow, type SecretRow } from "./secret-rows.ts";
import type { Model, ModelView } from "./world.ts";

/** The unit that acts for an owner: itself, or an application's leader. */
export function managerOf(model: ModelView, owner: string): string | undefined {
  return owner.includes("/") ? owner : (model.applications.get(owner)?.leader ?? undefined);
}

/** Whether it belongs to the unit or to its application. */
export function isOwn(secret: SecretRow, unit: string): boolean {
  return secret.owner === unit || secret.owner === applicationOf(unit);
}

export function isGranted(model: ModelView, secret: string, target: string): boolean {
  return model.secretGrants.first("access", pair(secret, target)) !== undefined;
}

export function mayRead(model: ModelView, secret: SecretRow, unit: string): boolean {
  return isOwn(secret, unit) || [unit, applicationOf(unit)].some((target) => isGranted(model, secret.id, target));
}

/** Returns whether that is new. */
export function grant(model: Model, wanted: Omit<SecretGrantRow, "id">): boolean {
  const id = pair(wanted.secret, pair(wanted.target, wanted.relation ?? "model"));
  if (model.secretGrants.get(id)) return false;
  model.secretGrants.put({ id, ...wanted });
  return true;
}

export function revoke(model: Model, grants: readonly SecretGrantRow[]): void {
  for (const each of grants) model.secretGrants.delete(each);
  for (const id of new Set(grants.map(({ secret }) => secret))) {
    const secret = model.secrets.need(id);
    for (const reader of model.secretReaders.where("secret", id)) {
      if (reader.tracked !== null && !mayRead(model, secret, reader.unit))
        model.secretReaders.update(reader, { tracked: null });
    }
  }
}

/** All that the unit knows by this label. The first is the one that it means. */
export function labelled(model: ModelView, unit: string, label: string): SecretRow[] {
  return [
    ...[unit, applicationOf(unit)].flatMap((owner) => model.secrets.where("label", pair(owner, label))),
    ...model.secretReaders.where("label", pair(unit, label)).map(({ secret }) => model.secrets.need(secret)),
  ];
}

export function labelFor(model: ModelView, secret: SecretRow, unit: string): string {
  return model.secretReaders.get(pair(secret.id, unit))?.label || (isOwn(secret, unit) ? secret.label : "");
}

/** Refuses a label that the unit has for another secret, unless it can no longer read that one. */
export function claimLabel(model: Model, id: string, unit: string, label: string): void {
  for (const other of labelled(model, unit, label)) {
    if (other.id === id) continue;
    if (mayRead(model, other, unit)) throw labelTaken(label);
    model.secretReaders.update(model.secretReaders.need(pair(other.id, unit)), { label: "" });
  }
}

/** Returns the revision that the unit tracks from now on. Its first read starts it at the latest. */
export function track(model: Model, secret: SecretRow, unit: string, refresh: boolean): number {
  const { id, latest } = secret;
  const reader = model.secretReaders.get(pair(id, unit));
  const tracked = refresh ? latest : (reader?.tracked ?? latest);
  if (!reader) model.secretReaders.put({ secret: id, unit, label: "", tracked, told: latest });
  else if (reader.tracked !== tracked) model.secretReaders.update(reader, { tracked });
  return tracked;
}

/** For a unit that has read the secret. An owner has one label, which all units of an application share. */
export function setLabel(model: Model, secret: SecretRow, unit: string, label: string): void {
  if (labelFor(model, secret, unit) === label) return;
  claimLabel(model, secret.id, unit, label);
  const manages = managerOf(model, secret.owner) === unit;
  if (manages) model.secrets.update(secret, { label });
  model.secretReaders.update(model.secretReaders.need(pair(secret.id, unit)), { label: manages ? "" : label });
}
