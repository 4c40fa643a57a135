import { rmSync } from "node:fs";
import { relative } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Cancel } from "../../base/ports.ts";
import { type ControllerFolder, hostPort, loopback } from "../../host/controller-folder.ts";
import { errnoOf } from "../../host/files.ts";
import { defaultApiPort } from "../../protocol/wire.ts";
import type { ApiServer } from "../api/server.ts";
import type { Note } from "./output.ts";

const retryMs = 1000;

export interface PortChoice {
  /** The user's: no other will do. */
  readonly named: number | null;
  readonly earlier: number | null;
}

/** Opens the endpoints of a local controller, and returns the TCP port. The working directory is the controller's folder. */
export async function openListeners(server: ApiServer, folder: ControllerFolder, ports: PortChoice): Promise<number> {
  const port = await listenOnLoopback(server, ports);
  // A relative path, since the whole one can be longer than a socket's address allows.
  const path = relative(folder.root, folder.path("socket"));
  // We hold the lock, so a socket that is there is a dead daemon's.
  rmSync(path, { force: true });
  await server.listen({ path }).catch((cause) => {
    throw cannotListen(path, cause, "set GRIGRI_DATA to a folder on a local file system");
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

/** For a controller that has an instance to itself. */
export async function listenEverywhere(server: ApiServer, port: number): Promise<number> {
  await server.listen({ port }).catch((cause) => {
    throw cannotListen(`port ${port}`, cause, "bootstrap with another api-port");
  });
  return port;
}

/** Resolves after the first try, and keeps trying: after a reboot, a bridge may come up long after we do. */
export async function listenWhenPossible(server: ApiServer, host: string, port: number, note: Note): Promise<Cancel> {
  let timer: NodeJS.Timeout | undefined;
  const attempt = async (): Promise<void> => {
    try {
      await server.listen({ host, port });
      note(`listening on ${hostPort(host, port)}`);
    } catch (error) {
      if (!timer) note(`cannot listen on ${hostPort(host, port)} yet, and will keep trying: ${describeError(error)}`);
      timer = setTimeout(attempt, retryMs);
    }
  };
  await attempt();
  return () => clearTimeout(timer);
}

function cannotListen(where: string, cause: unknown, hint: string): GrigriError {
  return new GrigriError("unavailable", `cannot listen on ${where}`, { cause, detail: describeError(cause), hint });
}
