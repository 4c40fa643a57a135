import { notLoggedIn } from "../../client/connection.ts";
import { loadClientState } from "../../client/snapshot.ts";
import { chooseController, override, splitModelName } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { oneLine } from "../render/text.ts";

export const command = defineCommand({
  summary: "Print the current controller, model and user.",
  flags: formatFlags("tabular", "json", "yaml"),
  examples: ["", "--format json"],
  async run(_args, { format, output }) {
    const state = await loadClientState();
    const { controller, record } = chooseController(state);
    const { user } = record;
    if (!user) throw notLoggedIn(controller);
    const current = splitModelName(override("MODEL")?.value ?? "").model ?? state.currentModel(controller);
    const model = current?.startsWith(`${user}/`) ? current.slice(user.length + 1) : current;
    if (format !== "tabular") return emitDocument({ controller, model, user }, { format, output });
    const lines = [
      `Controller:  ${controller}`,
      `Model:       ${model ?? "<no-current-model>"}`,
      `User:        ${user}`,
    ];
    return emit(`${lines.map(oneLine).join("\n")}\n`, output);
  },
});
