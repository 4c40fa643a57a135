import { defineCommand } from "../command.ts";
import { commaList } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Close an application's ports to the outside again.",
  arguments: "APP",
  flags: { ...modelFlag, endpoints: commaList("ENDPOINT,...", "Only undo what was exposed for these") },
  examples: ["proxy", "proxy --endpoints website"],
  async run([application = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("unexpose", { model, application, endpoints: flags.endpoints }));
  },
});
