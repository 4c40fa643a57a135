/** What a unit may do with secrets. The agent checks some of it early, for the charm's sake; this is what counts. */
import { GrigriError } from "../../base/errors.ts";
import { applicationOf } from "../../base/names.ts";
import { secretNotFound } from "../../base/secrets.ts";
import type { UnitRow } from "../../model/entities.ts";
import { sideOf } from "../../model/relations.ts";
import { claimLabel, grant, isOwn, labelled, mayRead, revoke, setLabel, track } from "../../model/secret-access.ts";
import { pair, type SecretRow } from "../../model/secret-rows.ts";
import { addSecret, editSecret, removeRevision, removeSecret } from "../../model/secrets.ts";
import { type Model, within } from "../../model/world.ts";
import type { SecretWrite, SecretWrites, secretAgentCalls } from "../../protocol/secrets.ts";
import { isNewContent, openContent, sealContent } from "../sealed-secrets.ts";
import { secretInfo } from "../views/secrets.ts";
import { type AgentContext, type AgentHandlers, isLeader, runningUnit } from "./caller.ts";

export const secretHandlers: AgentHandlers<keyof typeof secretAgentCalls> = {
  "own-secrets"(context, { run }) {
    const { model } = context;
    const unit = runningUnit(context, run);
    const own = [unit.name, unit.application].flatMap((owner) => model.secrets.where("owner", owner));
    const secrets = Object.fromEntries(own.map((secret) => [secret.id, secretInfo(model, secret)]));
    return { leader: isLeader(model, unit), secrets };
  },

  "read-secret"(context, { run, id, label = "", mode }) {
    const { model, ports } = context;
    const unit = runningUnit(context, run).name;
    const secret = id === undefined ? labelled(model, unit, label)[0] : model.secrets.get(id);
    if (!secret) throw secretNotFound(id ?? label);
    if (!mayRead(model, secret, unit)) throw new GrigriError("unauthorized", "permission denied");
    const tracked = track(model, secret, unit, mode === "refresh");
    if (id !== undefined && label !== "") setLabel(model, secret, unit, label);
    const revision = model.secretRevisions.get(pair(secret.id, mode === "peek" ? secret.latest : tracked));
    if (!revision)
      throw new GrigriError("not-found", `revision ${tracked} of secret "${secret.id}" not found: use --refresh`);
    return { id: secret.id, content: openContent(ports.vault, model, secret.id, revision.sealed) };
  },

  "seal-secret"(context, { run, id, content }) {
    runningUnit(context, run);
    return sealContent(context.ports.vault, context.model, id, content);
  },
};

/** A refusal undoes all of them, and fails the hook. */
export function commitSecretWrites(context: AgentContext, unit: UnitRow, writes: SecretWrites): void {
  const { model } = context;
  for (const write of writes) commit(context, unit, write);
  // Last, so that one hook can move a label from one secret to another.
  for (const { id, label } of writes) if (label && model.secrets.get(id)) claimLabel(model, id, unit.name, label);
}

function commit(context: AgentContext, unit: UnitRow, write: SecretWrite): void {
  const { model, at } = context;
  const { id, owner, refresh, access = [], remove = [], ...edit } = write;
  const stored = model.secrets.get(id);
  // What is to be taken from a secret that has gone is as the charm wants it.
  const onlyTakes = remove === "all" || (Object.keys(edit).length === 0 && access.every(({ allow }) => !allow));
  if (!stored && onlyTakes) return;
  if (stored && !isOwn(stored, unit.name)) throw new GrigriError("unauthorized", `secret "${id}": permission denied`);
  if ((stored ? stored.owner !== unit.name : owner === "application") && !isLeader(model, unit))
    throw new GrigriError("unauthorized", "this unit is not the leader");
  if (stored && remove === "all") {
    removeSecret(model, stored);
    return;
  }
  const secret = store(context, unit, write);
  if (refresh) track(model, secret, unit.name, true);
  for (const change of access) changeAccess(model, unit, id, change);
  for (const number of remove === "all" ? [] : remove) {
    const revision = model.secretRevisions.get(pair(id, number));
    if (revision) removeRevision(model, revision, at);
  }
}

function store({ model, ports, at }: AgentContext, unit: UnitRow, write: SecretWrite): SecretRow {
  const { id, owner, sealed } = write;
  const content = sealed === undefined ? undefined : openContent(ports.vault, model, id, sealed);
  if (owner && sealed)
    return addSecret(model, { ...write, sealed, owner: owner === "unit" ? unit.name : unit.application }, at);
  const secret = model.secrets.get(id);
  if (!secret) throw secretNotFound(id);
  const isNew = content && isNewContent(ports.vault, model, secret, content);
  return editSecret(model, secret, { ...write, sealed: isNew ? sealed : undefined }, at);
}

type AccessChange = NonNullable<SecretWrite["access"]>[number];

function changeAccess(model: Model, unit: UnitRow, secret: string, { allow, target, relation }: AccessChange): void {
  if (!allow) {
    const grants = model.secretGrants.where("access", pair(secret, target));
    const chosen = grants.filter((each) => relation === null || each.relation === relation);
    revoke(model, chosen);
    return;
  }
  // A relation or a unit that went while the hook ran has no use for a grant.
  if (relation === null || !model.members.get(within(relation, unit.name))) return;
  if (applicationOf(target) !== sideOf(model.relations.need(relation), unit.application).remoteApplication)
    throw new GrigriError("invalid", `"${target}" is not in relation ${relation}`);
  if (!target.includes("/") || model.units.get(target)) grant(model, { secret, target, relation });
}
