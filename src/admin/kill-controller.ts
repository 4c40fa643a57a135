import { setTimeout as pause } from "node:timers/promises";
import { describeError, GrigriError } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import { dial } from "../client/dial.ts";
import type { ControllerRecord } from "../client/files.ts";
import type { Removal, RemovalRequest } from "./dismantle.ts";
import { followRemoval } from "./empty-controller.ts";
import { type KeptController, kindOf } from "./folder.ts";
import { recordOf, servingPort } from "./local/folder.ts";
import { type Outcome, removeController } from "./removal.ts";

export interface KillRequest extends RemovalRequest {
  /** How long a controller that answers may go without removing anything. With 0 it is not asked. */
  readonly timeoutMs?: number | undefined;
}

const answerMs = 5000;
const defaultTimeoutMs = 300_000;
const killed: Outcome = { stage: "killed", notes: [] };

/** Removes a controller and all that carries its mark, with its help or without. Repeat it if it is interrupted. */
export function killController(request: KillRequest): Promise<Removal> {
  const { name, timeoutMs = defaultTimeoutMs, reporter } = request;
  return removeController(request, async (kept) => {
    if (timeoutMs === 0) return killed;
    const record = whereItServes(kept, request);
    if (!record) return killed;
    reporter.step(`Giving controller "${name}" ${answerMs / 1000}s to answer`);
    try {
      await awaitAnswer(record, name);
      reporter.step(`Asking controller "${name}" to destroy its models by force`);
      const connection = new Connection(record, name, { times: { callMs: timeoutMs } });
      await connection.call("destroy-controller", { destroyAllModels: true, force: true });
      return { stage: "emptied", ...(await followRemoval(connection, request, timeoutMs)) };
    } catch (error) {
      reporter.warn(`${describeError(error)}; going on without it`);
      return killed;
    }
  });
}

function whereItServes(kept: KeptController, { files, name, reporter }: KillRequest): ControllerRecord | undefined {
  if (kindOf(kept.manifest.cloud) === "hosted") return files.controller(name);
  const port = servingPort(kept.folder);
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
