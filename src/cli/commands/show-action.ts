import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { isValues } from "../../base/tasks.ts";
import { defineCommand } from "../command.ts";
import { serialize } from "../output.ts";
import { printable } from "../render/text.ts";
import { modelFlag, openModel } from "../session.ts";
import { print } from "../terminal.ts";

export const command = defineCommand({
  summary: "Describe an action and its parameters.",
  arguments: "APP ACTION",
  flags: modelFlag,
  examples: ["db backup"],
  async run([application = "", name = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    const actions = await connection.call("actions", { model, application });
    const action = own(actions, name);
    if (!action) throw notFound("action", name, Object.keys(actions));
    const { properties, required } = action.schema;
    const parameters = Object.entries(isValues(properties) ? properties : {}).map(([key, schema]) => {
      const isRequired = Array.isArray(required) && required.includes(key);
      return [key, isRequired && isValues(schema) ? { required: true, ...schema } : schema];
    });
    const listed =
      parameters.length > 0 ? `\nArguments\n${await serialize(Object.fromEntries(parameters), "yaml")}` : "";
    await print(printable(`${action.description.trim() || "No description"}\n${listed}`));
  },
});
