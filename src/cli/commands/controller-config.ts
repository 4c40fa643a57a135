import { listenAddress, listenAddressKey, setListenAddress } from "../../admin/listen-address.ts";
import { GrigriError } from "../../base/errors.ts";
import { own, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { Config } from "../../charm/definition.ts";
import { parseSettingsFile } from "../../charm/settings-file.ts";
import { ClientFiles } from "../../client/files.ts";
import { type ControllerTarget, chooseController } from "../../client/target.ts";
import { inertControllerKeys } from "../../model/controller-config.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { colorFlags, emit, emitDocument, emitValue, formatFlags, wantsColor } from "../output.ts";
import { valueCell } from "../render/setting.ts";
import { table } from "../render/table.ts";
import { controllerFlag } from "../session.ts";
import { changeFlags, readOnlyFlag, readSettingsRequest, type SettingsRequest } from "../settings.ts";
import { note, warn } from "../terminal.ts";

const fixedKeys = ["api-port", "ca-cert", "controller-name", "controller-uuid"];

/** From the client's files, so that it works while the controller is down. */
function readConfig(files: ClientFiles, { controller, record }: ControllerTarget): Config {
  return {
    ...(record.type === "local" && { [listenAddressKey]: listenAddress(files, controller) }),
    "api-port": Number(record.addresses[0]?.split(":").at(-1)),
    "ca-cert": record.caCert,
    "controller-name": controller,
    "controller-uuid": record.uuid,
  };
}

async function change(
  files: ClientFiles,
  controller: string,
  { set, reset }: SettingsRequest & { kind: "change" },
): Promise<void> {
  const others = [...Object.keys(set), ...reset].filter((key) => key !== listenAddressKey);
  for (const key of others) {
    if (key === "database-url")
      throw new GrigriError("unsupported", `cannot change "${key}" here`, { hint: "run: grigri move-database URL" });
    if (fixedKeys.includes(key))
      throw new GrigriError("unsupported", `changing "${key}" is not supported: it is fixed at bootstrap`);
    if (!inertControllerKeys.includes(key))
      throw notFound("controller setting", key, [listenAddressKey, ...fixedKeys, ...inertControllerKeys]);
  }
  for (const key of others) warn(`${key} has no effect in this version of grigri, and is not stored`);
  const address = reset.includes(listenAddressKey) ? "" : set[listenAddressKey];
  if (address === undefined) return note("Nothing to change.");
  await withActivity(`Setting ${listenAddressKey}`, (reporter) =>
    setListenAddress(files, controller, address, reporter),
  );
  note(`Controller "${controller}" listens on loopback ${address ? `and ${address}` : "only"}.`);
}

export const command = defineCommand({
  summary: "Read or change a controller's settings.",
  details: `Only ${listenAddressKey} of a local controller can be changed: an address of this host, besides loopback, at which
the machines of other clouds reach it. An empty value turns it off. A controller's proxies are those of its model:
see "grigri model-config -m controller".`,
  arguments: "[KEY[=VALUE]...]",
  flags: {
    ...controllerFlag,
    ...changeFlags,
    ...readOnlyFlag,
    ...formatFlags("tabular", "json", "yaml"),
    ...colorFlags,
  },
  examples: ["", "ca-cert", `${listenAddressKey}=10.0.8.1`, `--reset ${listenAddressKey}`],
  async run(words, flags) {
    const { format, output } = flags;
    const request = await readSettingsRequest(words, flags, (text, file) =>
      without(parseSettingsFile(text, file), flags["ignore-read-only-fields"] ? fixedKeys : []),
    );
    const files = new ClientFiles();
    const target = chooseController(files, flags.controller);
    if (request.kind === "change") return change(files, target.controller, request);
    const { key } = request;
    const config = readConfig(files, target);
    if (key === undefined) {
      if (format !== "tabular") return emitDocument(config, { format, output });
      const rows = Object.entries(config).map(([name, value]) => [name, valueCell(value)]);
      return emit(table(["Attribute", "Value"], rows, { color: wantsColor(flags) }), output);
    }
    if (inertControllerKeys.includes(key))
      throw new GrigriError("unsupported", `${key} has no effect in this version of grigri, and so no value`);
    const value = key === listenAddressKey ? listenAddress(files, target.controller) : own(config, key);
    if (value === undefined) throw notFound("controller setting", key, Object.keys(config));
    return format === "tabular" ? emitValue(value, output) : emitDocument(value, { format, output });
  },
});
