import { GrigriError } from "../../base/errors.ts";
import { acceptRestore } from "../../model/restore.ts";
import { restoreOf } from "../../model/restore-rows.ts";
import type { Handlers, StreamHandlers } from "./operation.ts";

export const backupOperations: Handlers<"accept-restore"> = {
  "accept-restore"({ world, state }, { dryRun }) {
    const waiting = world.models().filter((model) => restoreOf(model)?.accepted === false);
    if (!dryRun) state.transact(() => waiting.forEach(acceptRestore));
    return { models: waiting.map(({ row }) => row.name) };
  },
};

export const backupFeeds: StreamHandlers<"create-backup"> = {
  async *"create-backup"({ ports, world, state }) {
    if (!ports.backup) throw new GrigriError("unsupported", "this controller has no files to back up");
    await state.durable();
    if (world.controller.life === "dying")
      throw new GrigriError("conflict", "cannot back up a controller that is being destroyed");
    for await (const chunk of ports.backup()) yield { base64: Buffer.from(chunk).toString("base64") };
  },
};
