/** Users, their passwords and their sessions. */
import { accessLimits, firstUser, isUserName } from "../../base/access.ts";
import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { addAccount, isSuperuser, levelOn, onController, removeAccount, setPassword } from "../../model/access.ts";
import type { AccountRow } from "../../model/access-rows.ts";
import type { Moment, World } from "../../model/world.ts";
import type { Session, UserInfo } from "../../protocol/access.ts";
import type { Changed } from "../../protocol/results.ts";
import { authorize } from "../access/authorize.ts";
import type { Identity } from "../access/identity.ts";
import { hashPassword, isChosen, newToken } from "../access/passwords.ts";
import { endVisits } from "../access/visits.ts";
import { digest } from "../secrets.ts";
import { type CallContext, changed, type Handlers } from "./operation.ts";

/** Only a superuser is told the names that there are. */
export function findAccount({ world, caller }: CallContext, name: string): AccountRow {
  const account = world.tables.accounts.get(name);
  if (account) return account;
  if (isSuperuser(world, caller.user)) throw notFound("user", name, world.tables.accounts.keys());
  throw new GrigriError("not-found", `user "${name}" not found`);
}

export function spareFirstUser(name: string, verb: string): void {
  if (name === firstUser) throw new GrigriError("conflict", `cannot ${verb} "${name}", who owns the controller`);
}

function checkNewUser({ tables }: World, name: string): void {
  if (!isUserName(name)) {
    throw new GrigriError("invalid", `"${name}" is not a valid user name`, {
      hint: "use 2 to 64 letters, digits, dots, hyphens and plus signs, with a letter or digit at each end",
    });
  }
  const taken = tables.accounts.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (taken) {
    throw new GrigriError("already-exists", `user "${taken.name}" already exists`, {
      hint: `for a new registration string, run "grigri change-user-password ${taken.name} --reset"`,
    });
  }
  if (tables.accounts.size >= accessLimits.users)
    throw new GrigriError("too-large", `a controller has at most ${accessLimits.users} users`);
}

function invite({ world, ports }: CallContext, account: AccountRow, at: Moment): { key: string } {
  const key = newToken(ports.random);
  const expires = at.wall + accessLimits.invitationDays * 86_400_000;
  world.tables.accounts.update(account, { invitation: { hash: digest(key), expires } });
  return { key };
}

function openSession({ world, ports, caller: { user } }: CallContext, at: Moment): Session {
  const { sessions, accounts } = world.tables;
  const newestFirst = sessions.where("account", user).reverse();
  for (const old of newestFirst.slice(accessLimits.sessions - 1)) sessions.delete(old);
  const token = newToken(ports.random);
  sessions.put({ hash: digest(token), account: user, since: at.wall });
  accounts.update(accounts.need(user), { lastLogin: at.wall });
  return { token, access: levelOn(world, user, onController) ?? "login" };
}

async function choosePassword(context: CallContext, call: string, user: string, password: string): Promise<string> {
  const hash = await hashPassword(password, context.ports.random);
  // Other calls have run meanwhile, and one may have spent the registration string.
  authorize(context.world, context.caller, call, { user });
  findAccount(context, user);
  return hash;
}

function userInfo({ world, caller, ports }: CallContext, account: AccountRow): UserInfo {
  const { name, displayName, disabled, since } = account;
  const lastLogin = name === caller.user ? ports.clock.now() : account.lastLogin;
  return { name, displayName, disabled, since, lastLogin, access: levelOn(world, name, onController) ?? "" };
}

function setDisabled(context: CallContext, user: string, disabled: boolean): Changed {
  const account = findAccount(context, user);
  if (disabled) spareFirstUser(user, "disable");
  if (account.disabled === disabled) return changed();
  context.state.transact(() => {
    context.world.tables.accounts.update(account, { disabled });
    endVisits(context.world, user);
  });
  return changed(`User "${user}" ${disabled ? "disabled" : "enabled"}`);
}

export const userOperations: Handlers<
  | "add-user"
  | "register"
  | "login"
  | "logout"
  | "users"
  | "show-user"
  | "set-password"
  | "reset-password"
  | "enable-user"
  | "disable-user"
  | "remove-user"
> = {
  "add-user"(context, { user: name, displayName }) {
    const { world, state } = context;
    checkNewUser(world, name);
    const wanted = { name, displayName, password: "", level: "login" } as const;
    return state.transact((at) => invite(context, addAccount(world, wanted, at), at));
  },

  async register(context, { password }) {
    const { world, state, caller } = context;
    const hash = await choosePassword(context, "register", caller.user, password);
    return state.transact((at) => {
      setPassword(world, caller.user, hash);
      return openSession(context, at);
    });
  },

  login: (context) => context.state.transact((at) => openSession(context, at)),

  logout({ world, state, caller }, { force }) {
    const { user, proof }: Identity = caller;
    const { users, sessions } = world.tables;
    if (!force && !isChosen(users.need(user).password)) {
      throw new GrigriError("conflict", `user "${user}" has chosen no password, and could not log in again`, {
        hint: 'first run "grigri change-user-password", or add --force',
      });
    }
    state.transact(() => {
      if (proof?.kind === "session") sessions.delete(sessions.get(proof.hash));
      endVisits(world, user);
    });
    return null;
  },

  users(context) {
    const { world, caller } = context;
    const visible = ({ name }: AccountRow): boolean => name === caller.user || isSuperuser(world, caller.user);
    return world.tables.accounts
      .all()
      .filter(visible)
      .map((account) => userInfo(context, account));
  },

  "show-user": (context, { user = context.caller.user }) => userInfo(context, findAccount(context, user)),

  async "set-password"(context, { user = context.caller.user, password }) {
    const hash = await choosePassword(context, "set-password", user, password);
    return context.state.transact((at) => {
      setPassword(context.world, user, hash);
      return user === context.caller.user ? openSession(context, at) : null;
    });
  },

  "reset-password"(context, { user }) {
    const account = findAccount(context, user);
    if (user === context.caller.user) {
      throw new GrigriError("conflict", "you cannot reset your own password", { hint: "leave out --reset" });
    }
    return context.state.transact((at) => {
      setPassword(context.world, user, "");
      return invite(context, account, at);
    });
  },

  "enable-user": (context, { user }) => setDisabled(context, user, false),

  "disable-user": (context, { user }) => setDisabled(context, user, true),

  "remove-user"(context, { user }) {
    const { world, state } = context;
    spareFirstUser(findAccount(context, user).name, "remove");
    state.transact(() => removeAccount(world, user));
    const owned = world.tables.models.all().filter(({ owner }) => owner === user);
    const warnings = owned.map(({ name }) => `model "${user}/${name}" keeps running`);
    return { changes: [`User "${user}" removed`], warnings };
  },
};
