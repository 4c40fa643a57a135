import { rmSync } from "node:fs";
import { describeError, GrigriError } from "../../base/errors.ts";
import { controllerFiles, loopback } from "../../host/controller-folder.ts";
import { errnoOf } from "../../host/files.ts";
import { defaultApiPort } from "../../protocol/wire.ts";
import type { ApiServer } from "../api/server.ts";

export interface PortChoice {
  /** The user's: no other will do. */
  readonly named: number | null;
  readonly earlier: number | null;
}

/** Opens every endpoint of the API, and returns the TCP port. The working directory is the controller's folder. */
export async function openListeners(server: ApiServer, ports: PortChoice): Promise<number> {
  const port = await listenOnLoopback(server, ports);
  // We hold the lock, so a socket that is there is a dead daemon's.
  rmSync(controllerFiles.socket, { force: true });
  // A relative path, since the whole one can be longer than a socket's address allows.
  await server.listen({ path: controllerFiles.socket }).catch((cause) => {
    throw cannotListen(controllerFiles.socket, cause, "set GRIGRI_DATA to a folder on a local file system");
  });
  return port;
}

export async function listenOnLoopback(server: ApiServer, { named, earlier }: PortChoice): Promise<number> {
  const candidates = named === null ? new Set([earlier ?? defaultApiPort, defaultApiPort, 0]) : [named];
  let failure: unknown;
  for (const port of candidates) {
    try {
      await server.listen({ host: loopback, port });
      return server.bound().at(-1)?.port ?? port;
    } catch (error) {
      failure = error;
    }
  }
  if (named === null) throw cannotListen(loopback, failure, "check that the loopback interface is up");
  const remedy = errnoOf(failure) === "EADDRINUSE" ? "stop the program that listens there" : "get the right to use it";
  throw cannotListen(`${loopback}:${named}`, failure, `api-port names this port: ${remedy}, or bootstrap with another`);
}

function cannotListen(where: string, cause: unknown, hint: string): GrigriError {
  return new GrigriError("unavailable", `cannot listen on ${where}`, { cause, detail: describeError(cause), hint });
}
