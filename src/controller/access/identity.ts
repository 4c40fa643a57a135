/** Who is calling, and whether that still holds. */
import { isUserName } from "../../base/access.ts";
import { GrigriError } from "../../base/errors.ts";
import { levelOn, onController } from "../../model/access.ts";
import type { World } from "../../model/world.ts";
import type { Context } from "../context.ts";
import type { Caller } from "../ports.ts";
import { digest, matchesDigest } from "../secrets.ts";
import { isToken, matchesChosen, matchesGenerated } from "./passwords.ts";
import { LoginThrottle } from "./throttle.ts";

/** `hash` is the stored value that the caller's secret matched. */
type Proof = Readonly<{ kind: "password" | "session" | "invitation"; hash: string }>;

/** A caller inside this process needs no proof. */
export type Identity = Caller & Readonly<{ proof?: Proof }>;

export function notAccepted(): GrigriError {
  return new GrigriError("unauthorized", "invalid entity name or password", {
    hint: 'the password is wrong, or the session has ended; run "grigri login"',
  });
}

function stands({ tables }: World, user: string, { kind, hash }: Proof): boolean {
  if (kind === "session") return tables.sessions.get(hash)?.account === user;
  return (
    hash === (kind === "password" ? tables.users.get(user)?.password : tables.accounts.get(user)?.invitation?.hash)
  );
}

/** A call outlasts its authentication, so this is asked again whenever the answer may have changed. */
export function requireStanding(world: World, { user, proof }: Identity): void {
  const account = world.tables.accounts.get(user);
  if (!account || (proof && !stands(world, user, proof))) throw notAccepted();
  if (account.disabled) {
    throw new GrigriError("forbidden", `user "${user}" is disabled`, {
      hint: `a superuser can run "grigri enable-user ${user}"`,
    });
  }
  if (!levelOn(world, user, onController)) {
    throw new GrigriError("forbidden", `permission denied: user "${user}" may not log in`, {
      hint: `a superuser can run "grigri grant ${user} login"`,
    });
  }
}

export class Authenticator {
  readonly #context: Pick<Context, "world" | "ports">;
  readonly #throttle: LoginThrottle;
  /** By user, a fast hash of the password that last matched, for callers that send it every time. Never stored. */
  readonly #matched = new Map<string, string>();

  constructor(context: Pick<Context, "world" | "ports">) {
    this.#context = context;
    this.#throttle = new LoginThrottle(context.ports.clock);
  }

  async authenticate(user: string, secret: string, address: string): Promise<Identity> {
    const identity = await this.#identify(user, secret, address);
    if (!identity) throw notAccepted();
    requireStanding(this.#context.world, identity);
    return identity;
  }

  /** Random secrets cannot be guessed, so they skip the throttle, and no stranger can hold up whoever has one. */
  async #identify(user: string, secret: string, address: string): Promise<Identity | undefined> {
    const { world, ports } = this.#context;
    const { users, accounts, sessions } = world.tables;
    if (!isUserName(user)) return undefined;
    if (isToken(secret)) {
      const hash = digest(secret);
      if (sessions.get(hash)?.account === user) return { user, proof: { kind: "session", hash } };
      const invitation = accounts.get(user)?.invitation;
      const isInvited = invitation && matchesDigest(secret, invitation.hash) && ports.clock.now() < invitation.expires;
      return isInvited ? { user, proof: { kind: "invitation", hash } } : undefined;
    }
    const stored = users.get(user)?.password ?? "";
    const identity: Identity = { user, proof: { kind: "password", hash: stored } };
    if (matchesGenerated(secret, stored)) return identity;
    const succeeded = this.#throttle.admit(address, user);
    const salted = `${stored} ${secret}`;
    if (!matchesDigest(salted, this.#matched.get(user)) && !(await matchesChosen(secret, stored))) return undefined;
    for (const known of this.#matched.keys()) if (!accounts.get(known)) this.#matched.delete(known);
    this.#matched.set(user, digest(salted));
    succeeded();
    return identity;
  }
}
