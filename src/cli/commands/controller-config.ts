import { listenAddressKey as key, listenAddress, setListenAddress } from "../../admin/listen-address.ts";
import { GrigriError } from "../../base/errors.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { emit, emitDocument, emitValue, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { controllerFlag } from "../session.ts";
import { changeFlags, readSettingsRequest } from "../settings.ts";
import { note } from "../terminal.ts";

function refuseOthers(keys: readonly string[]): void {
  const other = keys.find((each) => each !== key);
  if (other === undefined) return;
  throw new GrigriError("unsupported", `controller setting "${other}" is not supported`, {
    hint: `the only one is ${key}`,
  });
}

export const command = defineCommand({
  summary: "Read or change where a local controller listens.",
  details: `The one setting is ${key}: an address of this host, besides loopback, at which the machines of other
clouds reach the controller. An empty value turns it off.`,
  arguments: "[KEY[=VALUE]...]",
  flags: { ...controllerFlag, ...changeFlags, ...formatFlags("tabular", "json", "yaml") },
  unsupported: ["--color", "--no-color", "--ignore-read-only-fields"],
  examples: ["", `${key}=10.0.8.1`, `--reset ${key}`],
  async run(words, { format, output, ...flags }) {
    const request = await readSettingsRequest(words, flags);
    refuseOthers(request.kind === "read" ? [request.key ?? key] : [...Object.keys(request.set), ...request.reset]);
    const files = new ClientFiles();
    const { controller } = chooseController(files, flags.controller);
    if (request.kind === "change") {
      const address = request.reset.length > 0 ? "" : request.set[key];
      if (address === undefined) return note("Nothing to change.");
      await withActivity(`Setting ${key}`, (reporter) => setListenAddress(files, controller, address, reporter));
      return note(`Controller "${controller}" listens on loopback ${address ? `and ${address}` : "only"}.`);
    }
    const value = listenAddress(files, controller);
    if (format !== "tabular") return emitDocument(request.key ? value : { [key]: value }, { format, output });
    return request.key ? emitValue(value, output) : emit(table(["Attribute", "Value"], [[key, value || '""']]), output);
  },
});
