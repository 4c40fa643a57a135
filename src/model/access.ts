/** Who may do what. */
import { type Level, levelsOf, reaches } from "../base/access.ts";
import { type AccountRow, grantKey, type Target } from "./access-rows.ts";
import { credentialKey, type Model, type Moment, type World } from "./world.ts";

export const onController: Target = { scope: "controller", target: "" };
export const onModel = (uuid: string): Target => ({ scope: "model", target: uuid });
export const onCloud = (name: string): Target => ({ scope: "cloud", target: name });

export function isSuperuser({ tables }: World, user: string): boolean {
  return tables.grants.get(grantKey(user, onController))?.level === "superuser";
}

/** A superuser has the highest level on everything. */
export function levelOn(world: World, user: string, target: Target): Level | undefined {
  if (isSuperuser(world, user)) return levelsOf(target.scope).at(-1);
  return world.tables.grants.get(grantKey(user, target))?.level;
}

export function has(world: World, user: string, level: Level, target: Target): boolean {
  return reaches(target.scope, levelOn(world, user, target), level);
}

export function modelsOf(world: World, user: string, level: Level = "read"): Model[] {
  return world.models().filter(({ row }) => has(world, user, level, onModel(row.uuid)));
}

export function mayUseCredential(world: World, user: string, cloud: string, name: string): boolean {
  return isSuperuser(world, user) || world.tables.credentialOwners.get(credentialKey(cloud, name))?.account === user;
}

export function setLevel({ tables }: World, account: string, target: Target, level: Level | undefined): void {
  if (level) tables.grants.put({ account, ...target, level });
  else tables.grants.delete(tables.grants.get(grantKey(account, target)));
}

export function addAccount(
  world: World,
  { name, displayName, password, level }: { name: string; displayName: string; password: string; level: Level },
  at: Moment,
): AccountRow {
  const { users, accounts } = world.tables;
  users.put({ name, password });
  const account = accounts.put({
    name,
    displayName,
    disabled: false,
    since: at.wall,
    lastLogin: null,
    invitation: null,
  });
  setLevel(world, name, onController, level);
  return account;
}

/** Ends every session, and any registration string. With "", no password is accepted. */
export function setPassword({ tables }: World, name: string, password: string): void {
  tables.users.put({ name, password });
  tables.accounts.update(tables.accounts.need(name), { invitation: null });
  for (const session of tables.sessions.where("account", name)) tables.sessions.delete(session);
}

/** A later user of the same name inherits nothing. */
export function removeAccount(world: World, name: string): void {
  const { accounts, grants, credentialOwners } = world.tables;
  setPassword(world, name, "");
  for (const grant of grants.where("account", name)) grants.delete(grant);
  for (const owned of credentialOwners.where("account", name)) credentialOwners.delete(owned);
  accounts.delete(accounts.get(name));
  forgetTheGone(world);
}

/** A model's grants last as long as the report of its teardown, so that its users can read that. */
export function forgetTheGone({ tables }: World): void {
  const { grants, models, reports, definitions, users, accounts } = tables;
  for (const grant of grants.all()) {
    const { scope, target } = grant;
    if (scope === "model" && !models.get(target) && !reports.get(target)) grants.delete(grant);
    if (scope === "cloud" && !definitions.get(target)) grants.delete(grant);
  }
  const owners = new Set(models.all().map(({ owner }) => owner));
  for (const user of users.all()) if (!accounts.get(user.name) && !owners.has(user.name)) users.delete(user);
}
