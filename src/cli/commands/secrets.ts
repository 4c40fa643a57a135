import { compareNames } from "../../base/names.ts";
import { defineCommand } from "../command.ts";
import { text, toggle, usageError } from "../flags.ts";
import { emit, emitDocument, formatFlags, utcFlag, zoneOf } from "../output.ts";
import { table } from "../render/table.ts";
import { showMoment } from "../render/time.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the secrets of users and charms, without their content.",
  flags: {
    ...modelFlag,
    owner: text("OWNER", "Only those of this application or unit, by name or as in application-web"),
    revisions: toggle("List each one's revisions too"),
    ...utcFlag,
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "--owner web --revisions --format yaml"],
  async run(_args, { format, output, owner, revisions, ...flags }) {
    if (revisions && format === "tabular") throw usageError("--revisions needs --format yaml or json");
    const { connection, model } = await openModel(flags.model);
    const secrets = await connection.call("secrets", { model, owner, revisions });
    if (format !== "tabular") return emitDocument(secrets, { format, output });
    const rows = Object.entries(secrets)
      .sort(([, a], [, b]) => compareNames(a.owner, b.owner))
      .map(([id, { name = "-", owner, rotation = "never", revision, updated }]) => {
        return [id, name, owner, rotation, revision, showMoment(Date.parse(updated), zoneOf(flags))];
      });
    if (rows.length === 0) return note("No secrets to show.");
    return emit(
      table(["ID", "Name", "Owner", "Rotation", "Revision", "Last updated"], rows, { right: ["Revision"] }),
      output,
    );
  },
});
