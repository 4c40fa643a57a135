import { readBindings } from "../bindings.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Change the spaces of an application's endpoints.",
  details: "A SPACE alone is for every endpoint that has none of its own.",
  arguments: "APP [ENDPOINT=]SPACE...",
  flags: { ...modelFlag, force: toggle("Even though a unit's machine has no address in a space") },
  examples: ["web internal", "web website=public store=internal"],
  async run([application = "", ...words], { force, ...flags }) {
    const bindings = readBindings(words);
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("bind", { model, application, bindings, force }));
  },
});
