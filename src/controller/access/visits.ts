/**
 * Browsers' links and sessions. They are rows of `sessions`, so they outlast a restart and end with the password. Their
 * keys are `link1:` or `browser1:`, the visit and the token's digest, which no other way of logging in can match.
 */
import { GrigriError } from "../../base/errors.ts";
import type { World } from "../../model/world.ts";
import { dashboardLimits, logoutPrefix } from "../../protocol/dashboard-wire.ts";
import type { Context } from "../context.ts";
import { digest } from "../secrets.ts";
import { type Identity, requireStanding } from "./identity.ts";
import { newToken } from "./passwords.ts";

const lifetimes = { link1: dashboardLimits.linkMs, browser1: dashboardLimits.sessionMs };
type Stage = keyof typeof lifetimes;
type Needs = Pick<Context, "world" | "state" | "ports">;

export interface Admission {
  readonly caller: Identity;
  readonly visit: string;
  readonly token: string;
  /** Throws once the session has ended. */
  recheck(): void;
}

const visitOf = (token: string): string => token.slice(token.indexOf(".") + 1);
const keyOf = (stage: Stage, token: string): string => `${stage}:${visitOf(token)}:${digest(token)}`;

function issue({ world, ports }: Needs, stage: Stage, account: string, visit: string): string {
  const { sessions } = world.tables;
  const newestFirst = sessions
    .where("account", account)
    .filter(({ hash }) => hash.startsWith(`${stage}:`))
    .reverse()
    .sort((a, b) => b.since - a.since);
  for (const old of newestFirst.slice(dashboardLimits.perUser - 1)) sessions.delete(old);
  const token = `${newToken(ports.random)}.${visit}`;
  sessions.put({ hash: keyOf(stage, token), account, since: ports.clock.now() });
  return token;
}

export function openVisit(context: Needs, user: string): { visit: string; token: string } {
  const visit = context.ports.random.hex(6);
  return { visit, token: context.state.transact(() => issue(context, "link1", user, visit)) };
}

/** Within a transaction. With no list, all of the user's. */
export function endVisits({ tables: { sessions } }: World, user: string, visits?: readonly string[]): void {
  for (const row of sessions.where("account", user)) {
    const [, visit] = row.hash.split(":");
    if (visit !== undefined && (visits?.includes(visit) ?? true)) sessions.delete(row);
  }
}

function standing({ world, ports }: Needs, stage: Stage, token: string): Identity | undefined {
  const row = world.tables.sessions.get(keyOf(stage, token));
  // Either way, so that setting the clock back does not lengthen a life without bound.
  if (!row || Math.abs(ports.clock.now() - row.since) >= lifetimes[stage]) return undefined;
  const caller: Identity = { user: row.account, proof: { kind: "session", hash: row.hash } };
  requireStanding(world, caller);
  return caller;
}

function spend(context: Needs, link: string, { user }: Identity): string {
  return context.state.transact((at) => {
    const { accounts } = context.world.tables;
    endVisits(context.world, user, [visitOf(link)]);
    accounts.update(accounts.need(user), { lastLogin: at.wall });
    return issue(context, "browser1", user, visitOf(link));
  });
}

/** Takes a session's token, or a link's, which it spends, or a late logout. */
export async function admitBrowser(context: Needs, given: string): Promise<Admission> {
  if (given.startsWith(logoutPrefix)) {
    const [, user = "", visit = ""] = given.split(":");
    context.state.transact(() => endVisits(context.world, user, [visit]));
  }
  const invited = standing(context, "link1", given);
  const token = invited ? spend(context, given, invited) : given;
  await context.state.durable();
  const recheck = (): Identity => {
    const caller = standing(context, "browser1", token);
    if (caller) return caller;
    throw new GrigriError("unauthorized", "the link has been used or is too old, or the session has ended", {
      hint: 'run "grigri dashboard" for a new link',
    });
  };
  return { caller: recheck(), visit: visitOf(token), token, recheck };
}
