/** Asks a controller to move, and follows it through its restart. The controller needs no more from the client. */
import { setTimeout as pause } from "node:timers/promises";
import { parseDatabaseUrl } from "../base/database-url.ts";
import { GrigriError, hasCode } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import type { ClientFiles } from "../client/files.ts";
import { chooseController } from "../client/target.ts";
import { readTextFile } from "../host/text-file.ts";
import type { MoveState } from "../protocol/database.ts";
import { keepUrl, requireRemote } from "./database.ts";
import { findKept, kindOf } from "./folder.ts";
import { reviveController } from "./lifecycle.ts";
import type { Reporter } from "./reporter.ts";

const pollMs = 300;
/** For a controller that does not answer. One that says that it is copying is given all the time it needs. */
const silenceMs = 900_000;

export interface MoveRequest {
  readonly files: ClientFiles;
  readonly name: string;
  readonly url: string;
  readonly connection: Connection;
  readonly reporter: Reporter;
}

/** Resolves to the database's URL, without its password. */
export async function moveDatabase(request: MoveRequest): Promise<string> {
  const { files, name, url, connection, reporter } = request;
  const parsed = parseDatabaseUrl(url);
  const [sslrootcert, sslcert, sslkey] = [parsed.sslrootcert, parsed.sslcert, parsed.sslkey].map(
    (path) => path && readTextFile(path),
  );
  const kept = findKept(files, name);
  if (files.controller(name)?.type !== "local") requireRemote(url);
  reporter.step(`Copying the state to ${parsed.shown}, while the controller serves`);
  let state = await connection.call("move-database", { url, tls: { sslrootcert, sslcert, sslkey } });
  if (state.moving) reporter.step("Restarting the controller, which copies what has changed");
  while (state.moving) state = await nextState(request);
  if (state.database === undefined) {
    const { code = "unavailable", message = "it was interrupted", detail, hint } = state.failure ?? {};
    throw new GrigriError(code, `the controller stays on SQLite: ${message}`, {
      detail,
      hint: `${hint ? `${hint}; then ` : ""}run this command again`,
    });
  }
  if (kept && kindOf(kept.manifest.cloud) === "hosted") await keepUrl(kept, url, reporter);
  return state.database;
}

async function nextState({ files, name, reporter }: MoveRequest): Promise<MoveState> {
  for (const deadline = performance.now() + silenceMs; ; ) {
    await pause(pollMs);
    try {
      // A local controller that dies half-way has no service to start it again.
      await reviveController(files, name, { ...reporter, step: () => {} });
      return await new Connection(chooseController(files, name).record, name).call("database-status", {});
    } catch (error) {
      if (performance.now() > deadline || !hasCode(error, "unreachable", "unavailable", "timeout")) throw error;
    }
  }
}
