/** What the commands for users and their access share. */
import { accessLevels, accessLimits, type Scope } from "../base/access.ts";
import { type ControllerTarget, splitModelName } from "../client/target.ts";
import type { UserInfo } from "../protocol/access.ts";
import { oneOf, usageError } from "./flags.ts";
import { reportChanges } from "./output.ts";
import { localZone, wallTime } from "./render/time.ts";
import { openController } from "./session.ts";
import { note, print } from "./terminal.ts";

/** Juju's document for one user. */
export function userDocument(user: UserInfo, exactTime: boolean) {
  const show = (time: number): string => (exactTime ? new Date(time).toISOString() : wallTime(time, localZone).date);
  return {
    "user-name": user.name,
    "display-name": user.displayName || undefined,
    access: user.access,
    "date-created": show(user.since),
    "last-connection": user.lastLogin === null ? "never connected" : show(user.lastLogin),
    disabled: user.disabled || undefined,
  };
}

export async function printRegistration(target: ControllerTarget, user: string, key: string): Promise<void> {
  const { writeRegistration } = await import("../client/registration.ts");
  note(`Send ${user} this command, in private. It works once, within ${accessLimits.invitationDays} days:`);
  await print(`    grigri register ${writeRegistration(target, user, key)}\n`);
}

/** Goes through the targets in order, and stops at the first refusal. */
export async function changeAccess(
  call: "grant" | "revoke",
  kind: Exclude<Scope, "controller">,
  [user = "", wanted = "", ...targets]: readonly string[],
  controller: string | undefined,
): Promise<void> {
  const level = oneOf(
    kind === "cloud" ? accessLevels.cloud : [...accessLevels.model, ...accessLevels.controller],
    wanted,
  );
  const isForController = level === "login" || level === "superuser";
  if (isForController && targets.length > 0) throw usageError(`${level} is access to the controller; name no model`);
  if (!isForController && targets.length === 0) throw usageError(`${level} is access to a ${kind}; name one`);
  if (isForController) return reportChanges(await (await openController(controller)).call(call, { user, level }));
  for (const target of targets) {
    const parts = splitModelName(target);
    const connection = await openController(parts.controller ?? controller);
    await reportChanges(await connection.call(call, { user, level, [kind]: parts.model ?? "" }));
  }
}
