/** A secret's planner notes what time and its readers have brought about. Its units' planners turn that into hooks. */
import type { SecretHook } from "../base/hooks.ts";
import { secretTime, secretUri } from "../base/secrets.ts";
import type { UnitRow } from "../model/entities.ts";
import { labelFor, managerOf, mayRead } from "../model/secret-access.ts";
import { modelOwner, pair, type SecretRow } from "../model/secret-rows.ts";
import { isUnused, revisionsOf, secretOf } from "../model/secrets.ts";
import type { Change, ModelView } from "../model/world.ts";
import { act, type Due, type Key, keysOf, rest, type Step, type View } from "./step.ts";

export type SecretAction =
  | Readonly<{ do: "ask-for-rotation" }>
  | Readonly<{ do: "expire-revision" | "retire-revision" | "prune-revision"; revision: number }>;

export function planSecret(view: View, id: string): Step {
  const { model, now, wall } = view;
  const secret = model.secrets.get(id);
  if (!secret) return rest;
  let soonest = secret.rotating === "due" ? null : secret.rotates;
  if (soonest !== null && soonest <= wall) {
    const reason = secret.rotating === "no" ? `it rotates ${secret.rotation}` : "it still has no new revision";
    return act({ do: "ask-for-rotation" }, reason);
  }
  for (const row of revisionsOf(model, id)) {
    const { revision, reminder } = row;
    if (isUnused(model, secret, row)) {
      const reason = `no unit tracks revision ${revision}`;
      if (secret.autoPrune) return act({ do: "prune-revision", revision }, reason);
      if (secret.owner !== modelOwner && row.unused === "no") return act({ do: "retire-revision", revision }, reason);
    }
    if (reminder === null || row.expiredDue) continue;
    if (reminder <= wall)
      return act({ do: "expire-revision", revision }, `revision ${revision} expired at ${secretTime(row.expires)}`);
    soonest = Math.min(reminder, soonest ?? reminder);
  }
  return soonest === null ? rest : { is: "rest", until: now + soonest - wall };
}

/** Readers catch up before owners clean up, since an owner may itself be the last reader of an old revision. */
export function* secretHooks(model: ModelView, unit: UnitRow): Generator<Due> {
  const due = (kind: SecretHook["kind"], secret: SecretRow, because: string, revision?: number): Due => {
    const hook = { kind, secret: secretUri(secret.id), label: labelFor(model, secret, unit.name) };
    return { hook: revision === undefined ? hook : { ...hook, revision }, tells: {}, because };
  };
  const owners = [unit.name, unit.application].filter((owner) => managerOf(model, owner) === unit.name);
  for (const secret of owners.flatMap((owner) => model.secrets.where("due", owner)))
    yield due("secret-rotate", secret, "the secret is due for a new revision");
  for (const { secret: id, told } of model.secretReaders.where("unit", unit.name)) {
    const secret = model.secrets.need(id);
    if (told !== secret.latest && mayRead(model, secret, unit.name))
      yield {
        ...due("secret-changed", secret, `it has not heard of revision ${secret.latest}`),
        version: secret.latest,
      };
  }
  for (const row of owners.flatMap((owner) => model.secretRevisions.where("due", owner))) {
    const [secret, { revision }] = [model.secrets.need(row.secret), row];
    if (row.expiredDue) yield due("secret-expired", secret, `revision ${revision} has expired`, revision);
    if (row.unused === "due") yield due("secret-remove", secret, `no unit tracks revision ${revision}`, revision);
  }
}

/** Whether what a failed hook was about has gone, been settled, or passed to another leader. */
export function isStaleSecretHook(model: ModelView, unit: UnitRow, hook: SecretHook): boolean {
  const secret = secretOf(model, hook);
  if (!secret) return true;
  if (hook.kind === "secret-changed") return !mayRead(model, secret, unit.name);
  if (managerOf(model, secret.owner) !== unit.name) return true;
  if (hook.kind === "secret-rotate") return secret.rotating !== "due";
  const revision = model.secretRevisions.get(pair(secret.id, hook.revision ?? 0));
  return hook.kind === "secret-expired" ? !revision?.expiredDue : revision?.unused !== "due";
}

export function secretKeys(model: ModelView): Key[] {
  return keysOf("secret", model.secrets.keys());
}

export function wokenBySecrets(model: ModelView, change: Change): Key[] {
  const keys = (id: string, units: readonly (string | undefined)[]): Key[] => [
    { kind: "secret", name: id },
    ...units.flatMap((name): Key[] => (name === undefined ? [] : [{ kind: "unit", name }])),
  ];
  const readersOf = (id: string): string[] => model.secretReaders.where("secret", id).map(({ unit }) => unit);
  switch (change.table) {
    case "secrets": {
      const { key, before, after } = change;
      const readers = before?.latest === after?.latest ? [] : readersOf(key);
      return keys(key, [managerOf(model, (after ?? before)?.owner ?? ""), ...readers]);
    }
    case "secretRevisions": {
      const row = change.after ?? change.before;
      return row ? keys(row.secret, [managerOf(model, row.owner)]) : [];
    }
    case "secretGrants": {
      const row = change.after ?? change.before;
      if (!row) return [];
      return keys(row.secret, row.target.includes("/") ? [row.target] : readersOf(row.secret));
    }
    case "secretReaders": {
      const row = change.after ?? change.before;
      return row ? keys(row.secret, [row.unit]) : [];
    }
    default:
      return [];
  }
}
