/** `refresh --watch`: tells of each save, and of what the application's units make of it. */
import { statSync } from "node:fs";
import { GrigriError } from "../base/errors.ts";
import { applicationOf } from "../base/names.ts";
import type { Connection } from "../client/connection.ts";
import { follow, followLog } from "../client/follow.ts";
import { sendSaves } from "../client/refresh-watch.ts";
import { showFailure } from "./failure.ts";
import { unitsIn } from "./render/status.ts";
import { noteReconnecting, openModel } from "./session.ts";
import { note, warn } from "./terminal.ts";

const mostPathsShown = 5;

export async function watchCharm(
  folder: string,
  named: string | undefined,
  params: Readonly<{ application: string; force: boolean; forceBase: boolean }>,
): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new GrigriError("invalid", `cannot watch ${folder}: it is not a folder`, {
      hint: "give the folder of the charm's sources",
    });
  }
  const { connection, model } = await openModel(named);
  const over = new AbortController();
  let isWatching = false;
  try {
    for await (const save of sendSaves(connection, folder, { ...params, model })) {
      if (!isWatching) {
        note(`Watching ${folder} for "${params.application}". Ctrl-C ends this, and leaves the charm as it is then.`);
        // Whatever ends these is reported by the next save.
        for (const show of [showUnits, showErrors])
          show(connection, model, params.application, over.signal).catch(() => {});
      }
      isWatching = true;
      if ("error" in save) {
        showFailure(save.error);
        note("The units keep the charm that they have. Still watching.");
        continue;
      }
      for (const warning of save.result.warnings) warn(warning);
      const more = save.paths.length - mostPathsShown;
      const listed = `${save.paths.slice(0, mostPathsShown).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
      note([listed ? `Sent ${listed}` : "No file differs", ...save.result.changes].join("\n  "));
    }
  } finally {
    over.abort();
  }
}

/** A line each time that a unit comes to rest, or fails. */
async function showUnits(
  connection: Connection,
  model: string,
  application: string,
  signal: AbortSignal,
): Promise<void> {
  const shown = new Map<string, string>();
  const params = { model, only: [application] };
  for await (const { status } of follow(connection, "watch-status", () => params, {
    signal,
    onLost: noteReconnecting,
  })) {
    for (const [name, { "workload-status": workload, "juju-status": agent }] of unitsIn(status)) {
      if (applicationOf(name) !== application || agent.current === "executing") continue;
      const line = `${name}: ${workload.current}${workload.message ? `: ${workload.message}` : ""}`;
      if (shown.get(name) !== `${agent.since} ${line}`) note(line);
      shown.set(name, `${agent.since} ${line}`);
    }
  }
}

/** These are a failed hook's last lines, and the tracebacks that ops logs. */
async function showErrors(
  connection: Connection,
  model: string,
  application: string,
  signal: AbortSignal,
): Promise<void> {
  for await (const entries of followLog(
    connection,
    { model, include: [application], level: "ERROR", backlog: 0 },
    { signal },
  ))
    for (const { entity, message } of entries) note(`${entity}: ${message.replaceAll("\n", "\n  ")}`);
}
