import { GrigriError, hasCode } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import type { Removal } from "./dismantle.ts";
import { type DestroyRequest, emptyController } from "./empty-controller.ts";
import { type KeptController, kindOf } from "./folder.ts";
import { emptyLocal } from "./local/destroy.ts";
import { removeController, withManifest } from "./removal.ts";
import { lookAtCloud, withVerdict } from "./rescue/home.ts";

/**
 * Removes the models, then the controller, then its entry in the client files. Interrupted at any point, the same
 * call finishes the job.
 */
export function destroyController(request: DestroyRequest): Promise<Removal> {
  return removeController(request, async (kept) => {
    const empty = kindOf(kept.manifest.cloud) === "local" ? emptyLocal : emptyHosted;
    try {
      return { stage: "emptied", ...(await empty(kept, request)) };
    } catch (error) {
      if (hasCode(error, "cancelled")) return { stage: "emptied", notes: [] };
      throw error;
    }
  });
}

async function emptyHosted(kept: KeptController, request: DestroyRequest): Promise<Removal> {
  const { files, name, reporter } = request;
  const hint = `to remove it and its models without its help, run: grigri kill-controller ${name}`;
  const record = files.controller(name);
  if (!record) throw new GrigriError("unreachable", `this client has unregistered controller "${name}"`, { hint });
  const connection = new Connection(record, name, {
    onSlow: () => reporter.step(`Waiting for controller "${name}" to answer`),
  });
  const controller = {
    connect: async () => connection,
    // Its own service restarts one that has crashed on the way. One that was never there is not waited for.
    mayReturn: () => connection.hasAnswered,
    accepted: () =>
      withManifest(kept, request, async (latest) => void kept.folder.saveManifest({ ...latest, stage: "destroying" })),
  };
  return emptyController(controller, request).catch(async (error) => {
    if (!hasCode(error, "unreachable")) throw error;
    reporter.step(`Looking at cloud "${record.cloud}" for why controller "${name}" does not answer`);
    const verdict = await lookAtCloud({ files, name, record });
    throw withVerdict(error, {
      ...verdict,
      hint: verdict.hint.includes("kill-controller") ? verdict.hint : `${verdict.hint}; or ${hint}`,
    });
  });
}
