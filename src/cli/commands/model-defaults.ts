import { compareNames } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { withKeysFromPath } from "../../client/own-keys.ts";
import { defineCommand } from "../command.ts";
import { text, usageError } from "../flags.ts";
import { modelSettingsFile } from "../model-settings-file.ts";
import { colorFlags, emit, emitDocument, formatFlags, reportChanges, wantsColor } from "../output.ts";
import { valueCell } from "../render/setting.ts";
import { table } from "../render/table.ts";
import { controllerFlag, openController } from "../session.ts";
import { changeFlags, readOnlyFlag, readSettingsRequest } from "../settings.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Read or change the settings that new models start with.",
  details: "Each cloud has its own, and a region's win over its cloud's. Models that exist are not changed.",
  arguments: "[KEY[=VALUE]...]",
  flags: {
    ...controllerFlag,
    cloud: text("CLOUD", "The cloud, if the controller has several"),
    region: text("[CLOUD/]REGION", "Only this region"),
    ...changeFlags,
    ...readOnlyFlag,
    ...formatFlags("tabular", "json", "yaml"),
    ...colorFlags,
  },
  examples: ["", "apt-http-proxy=http://10.0.0.2:3142", "--region mystack/east --reset network"],
  async run(words, flags) {
    const { format, output } = flags;
    const [, named, region] = /^(?:(.*?)\/)?(.*)$/s.exec(flags.region ?? "") ?? [];
    if (named && flags.cloud) throw usageError("both --cloud and --region name a cloud", "leave out --cloud");
    const scope = { cloud: named ?? flags.cloud, region: flags.region && region };
    const request = await readSettingsRequest(
      words,
      flags,
      modelSettingsFile(flags["ignore-read-only-fields"], scope.region),
    );
    const connection = await openController(flags.controller);
    if (request.kind === "change") {
      const change = { set: withKeysFromPath(request.set), reset: request.reset };
      return reportChanges(await connection.call("set-model-defaults", { ...scope, ...change }));
    }
    const { key } = request;
    const defaults = await connection.call("model-defaults", scope);
    if (key !== undefined && !own(defaults, key)) throw notFound("model setting", key, Object.keys(defaults));
    const entries = Object.entries(defaults)
      .filter(([name, { regions }]) => (key === undefined ? regions || !scope.region : name === key))
      .sort(([a], [b]) => compareNames(a, b));
    if (format !== "tabular") return emitDocument(Object.fromEntries(entries), { format, output });
    if (entries.length === 0) return note(`Region "${scope.region}" has no defaults of its own.`);
    const rows = entries.flatMap(([name, each]) => [
      [name, valueCell(each.default), valueCell(each.controller)],
      ...(each.regions ?? []).map(({ name, value }) => [`  ${name}`, valueCell(value), "-"]),
    ]);
    return emit(table(["Attribute", "Default", "Controller"], rows, { color: wantsColor(flags) }), output);
  },
});
