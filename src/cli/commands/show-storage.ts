import { defineCommand } from "../command.ts";
import { emitDocument, formatFlags, utcFlag, zoneOf } from "../output.ts";
import { statusDocument } from "../render/status.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Show storage instances, and where each is attached.",
  arguments: "STORAGE...",
  flags: { ...modelFlag, ...formatFlags("yaml", "json"), ...utcFlag },
  examples: ["data/0", "data/0 data/1 --format json"],
  async run(ids, flags) {
    const { connection, model } = await openModel(flags.model);
    const { storage = {} } = await connection.call("storage", { model, ids });
    await emitDocument(statusDocument(storage, zoneOf(flags)), flags);
  },
});
