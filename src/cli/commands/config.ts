import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { ConfigSetting } from "../../protocol/results.ts";
import { defineCommand } from "../command.ts";
import { emitDocument, emitValue, formatFlags, reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";
import { changeFlags, readSettingsRequest } from "../settings.ts";

/** Juju's clients read this as a setting. `trust` changes it. */
function trustSetting(trusted: boolean): Omit<ConfigSetting, "type"> & { type: "bool" } {
  const description = "Whether the application may use the cloud's credential";
  return { default: false, description, source: trusted ? "user" : "default", type: "bool", value: trusted };
}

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
    const { charm, trusted, settings } = await connection.call("config", { model, application });
    const trust = trustSetting(trusted);
    if (request.key === undefined) {
      return emitDocument({ application, "application-config": { trust }, charm, settings }, flags);
    }
    const setting = own({ trust, ...settings }, request.key);
    if (!setting) throw notFound("option", request.key, Object.keys(settings));
    return flags.format === "json"
      ? emitDocument(setting.value ?? null, flags)
      : emitValue(setting.value, flags.output);
  },
});
