import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { defineCommand } from "../command.ts";
import { emitDocument, emitValue, formatFlags, reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";
import { changeFlags, readSettingsRequest } from "../settings.ts";

/** Juju's clients expect this setting. No application can be trusted with a cloud's credential. */
const trust = {
  default: false,
  description: "Whether the application may use the cloud's credential",
  source: "default",
  type: "bool",
  value: false,
};

export const command = defineCommand({
  summary: "Read or change an application's settings.",
  details:
    "With no key it prints them all. KEY=@FILE takes the value from a file. In the file of --file, the settings\nare indented under the application's name.",
  arguments: "APP [KEY[=VALUE]...]",
  flags: { ...modelFlag, ...changeFlags, ...formatFlags("yaml", "json") },
  unsupported: ["--branch", "--color", "--no-color"],
  examples: ["web", "web port", "web port=8080 --reset greeting"],
  async run([application = "", ...words], flags) {
    const request = await readSettingsRequest(words, flags, application);
    const { connection, model } = await openModel(flags.model);
    if (request.kind === "change") {
      const { set, reset } = request;
      return reportChanges(await connection.call("set-config", { model, application, set, reset }));
    }
    const { charm, settings } = await connection.call("config", { model, application });
    if (request.key === undefined) {
      return emitDocument({ application, "application-config": { trust }, charm, settings }, flags);
    }
    const setting = own(settings, request.key);
    if (!setting) throw notFound("option", request.key, Object.keys(settings));
    return flags.format === "json"
      ? emitDocument(setting.value ?? null, flags)
      : emitValue(setting.value, flags.output);
  },
});
