import { setTimeout as pause } from "node:timers/promises";
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import { dial } from "../client/dial.ts";
import type { ControllerRecord } from "../client/files.ts";
import { type Removal, type RemovalRequest, refuseIfStorage } from "./dismantle.ts";
import { followRemoval } from "./empty-controller.ts";
import { type KeptController, kindOf } from "./folder.ts";
import { recordOf, servingPort } from "./local/folder.ts";
import { removeController } from "./removal.ts";

export interface KillRequest extends RemovalRequest {
  /** How long a controller that answers may go without removing anything. With 0 it is not asked. */
  readonly timeoutMs?: number | undefined;
}

const answerMs = 5000;
const defaultTimeoutMs = 300_000;

/** Removes a controller and all that carries its mark, with its help or without. Repeat it if it is interrupted. */
export function killController(request: KillRequest): Promise<Removal> {
  return removeController(request, async (kept) => {
    const report = await askToEmpty(kept, request);
    if (report) return { stage: "emptied", ...report };
    // Asked now, because after this the controller is stopped for good.
    if (!request.storage) await refuseIfStorage(kept, request);
    return { stage: "killed", notes: [] };
  });
}

/** Resolves to nothing if the job must be done without the controller. */
async function askToEmpty(kept: KeptController, request: KillRequest): Promise<Removal | undefined> {
  const { name, timeoutMs = defaultTimeoutMs, storage, reporter } = request;
  const record = timeoutMs === 0 ? undefined : whereItServes(kept, request);
  if (!record) return undefined;
  reporter.step(`Giving controller "${name}" ${answerMs / 1000}s to answer`);
  try {
    await awaitAnswer(record, name);
    reporter.step(`Asking controller "${name}" to destroy its models by force`);
    const connection = new Connection(record, name, { times: { callMs: timeoutMs } });
    await connection.call("destroy-controller", { destroyAllModels: true, force: true, storage });
    return await followRemoval(connection, request, timeoutMs);
  } catch (error) {
    if (hasCode(error, "has-storage", "forbidden", "disabled")) throw error;
    reporter.warn(`${describeError(error)}; going on without it`);
    return undefined;
  }
}

function whereItServes(kept: KeptController, { files, name, reporter }: KillRequest): ControllerRecord | undefined {
  if (kindOf(kept.manifest.cloud) === "hosted") return files.controller(name);
  const port = kept.folder.allMembers().map(servingPort).find(Boolean);
  if (port === undefined) reporter.warn(`controller "${name}" is not running; going on without it`);
  return port === undefined ? undefined : (files.controller(name) ?? recordOf(kept, port));
}

async function awaitAnswer(record: ControllerRecord, name: string): Promise<void> {
  const deadline = performance.now() + answerMs;
  for (let leftMs = answerMs; ; ) {
    try {
      (await dial(record, name, leftMs)).destroy();
      return;
    } catch (cause) {
      await pause(Math.min(250, Math.max(0, deadline - performance.now())));
      leftMs = Math.round(deadline - performance.now());
      if (leftMs > 0) continue;
      const detail = cause instanceof GrigriError ? cause.detail : describeError(cause);
      throw new GrigriError("unreachable", `controller "${name}" did not answer in ${answerMs / 1000}s`, { detail });
    }
  }
}
