import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Take a cloud's volume into the model, with the data on it.",
  details: `VOLUME is the cloud's id, and STORE the name that a charm has for such storage. It arrives detached, for
"grigri attach-storage" or --attach-storage.`,
  arguments: "POOL VOLUME STORE",
  flags: modelFlag,
  unsupported: ["--force"],
  examples: ["cinder 3f2c9a1e-7b54-4d0a-9c61-52e8f0b7a4d3 data"],
  async run([pool = "", source = "", store = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("import-filesystem", { model, pool, source, store }));
  },
});
