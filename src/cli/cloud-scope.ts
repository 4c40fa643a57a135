/** A cloud or a credential may be kept on this client, on a controller, or on both. */
import { describeError, hasCode } from "../base/errors.ts";
import { notFound } from "../base/suggest.ts";
import type { Connection } from "../client/connection.ts";
import { ClientFiles } from "../client/files.ts";
import { chooseController, override } from "../client/target.ts";
import type { CloudInfo } from "../protocol/results.ts";
import { text, toggle } from "./flags.ts";
import { connectTo } from "./session.ts";
import { warn } from "./terminal.ts";

export const scopeFlags = {
  client: toggle("On this client"),
  controller: text("NAME", "On this controller", { short: "c" }),
};

export const readsBoth = "With neither --client nor --controller, it reads this client and the current controller.";
export const changesClient = "With neither --client nor --controller, it changes only this client.";

interface ScopeFlags {
  readonly client: boolean;
  readonly controller: string | undefined;
}

export interface Remote {
  readonly connection: Connection;
  readonly clouds: readonly CloudInfo[];
}

export interface Scope {
  readonly files: ClientFiles;
  readonly onClient: boolean;
  readonly remote: Remote | undefined;
}

export async function readRemote(connection: Connection): Promise<Remote> {
  return { connection, clouds: await connection.call("clouds", {}) };
}

/** Reaches the controller first, so that one that is away stops the command before anything has changed. */
export async function scopeToChange({ client, controller }: ScopeFlags): Promise<Scope> {
  const files = new ClientFiles();
  if (controller === undefined) return { files, onClient: true, remote: undefined };
  return { files, onClient: client, remote: await readRemote(connectTo(chooseController(files, controller))) };
}

export async function scopeToRead(flags: ScopeFlags): Promise<Scope> {
  const scope = await scopeToChange(flags);
  if (flags.client || flags.controller !== undefined) return scope;
  if (!override("CONTROLLER") && !scope.files.currentController()) return scope;
  try {
    return { ...scope, remote: await readRemote(connectTo(chooseController(scope.files))) };
  } catch (error) {
    if (!hasCode(error, "unreachable", "unavailable")) throw error;
    warn(`showing only what this client has: ${describeError(error)}`);
    return scope;
  }
}

export function remoteCloud({ connection, clouds }: Remote, name: string): CloudInfo {
  const cloud = clouds.find((each) => each.name === name);
  if (cloud) return cloud;
  const names = clouds.map((each) => each.name);
  throw notFound(`on controller "${connection.name}", cloud`, name, names);
}

/** Before the client forgets a cloud, or one of its credentials. */
export function warnOfDependants(files: ClientFiles, cloud: string, credential?: string): void {
  for (const controller of files.controllerNames()) {
    const isUsed = files
      .placesOf(controller)
      .some((place) => place.cloud === cloud && (!credential || place.credential === credential));
    if (isUsed || files.controller(controller)?.cloud === cloud) {
      warn(`controller "${controller}" uses cloud "${cloud}", and kill-controller needs this client to reach it`);
    }
  }
}
