import { compareNames } from "../../base/names.ts";
import { loadClientState } from "../../client/snapshot.ts";
import { chooseController, chooseModel } from "../../client/target.ts";
import { userDocument } from "../access.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { oneLine } from "../render/text.ts";
import { connectTo, controllerFlag } from "../session.ts";

const byName = (a: { name: string }, b: { name: string }): number => compareNames(a.name, b.name);

export const command = defineCommand({
  summary: "List a controller's users, or those of a model.",
  details: "Only a superuser, or the model's admin, sees other users.",
  arguments: "[MODEL]",
  flags: {
    ...controllerFlag,
    all: toggle("Include disabled users"),
    "exact-time": toggle("Show times, and not only dates"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "--all --format json", "shop"],
  async run([named], { controller, all, format, output, ...flags }) {
    const state = await loadClientState();
    if (named !== undefined) {
      const target = chooseModel(state, controller && !named.includes(":") ? `${controller}:${named}` : named);
      const users = (await connectTo(target).call("show-model", { model: target.model })).users.toSorted(byName);
      const entries = users.map((each) => [
        each.name,
        { "display-name": each.displayName || undefined, access: each.access },
      ]);
      if (format !== "tabular") return emitDocument(Object.fromEntries(entries), { format, output });
      const rows = users.map(({ name, displayName, access }) => [
        name === target.record.user ? `${name}*` : name,
        displayName,
        access,
      ]);
      return emit(table(["Name", "Display name", "Access"], rows), output);
    }
    const target = chooseController(state, controller);
    const users = (await connectTo(target).call("users", {}))
      .filter(({ disabled }) => all || !disabled)
      .sort(byName)
      .map((user) => userDocument(user, flags["exact-time"]));
    if (format !== "tabular") return emitDocument(users, { format, output });
    const rows = users.map((user) => [
      user["user-name"] + (user["user-name"] === target.record.user ? "*" : ""),
      user["display-name"],
      user.access,
      user["date-created"],
      user["last-connection"] + (user.disabled ? " (disabled)" : ""),
    ]);
    const list = table(["Name", "Display name", "Access", "Date created", "Last connection"], rows);
    return emit(`Controller: ${oneLine(target.controller)}\n\n${list}`, output);
  },
});
