import { compareNames } from "../../base/names.ts";
import { defineCommand } from "../command.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { modelFlag } from "../session.ts";
import { channelFlag } from "../store-flags.ts";
import { lookUpInStore } from "../store-source.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the resources that are released with a charm in Charmhub.",
  details: "They are those that a deploy to the model would take, from the model's store.",
  arguments: "NAME",
  flags: { ...modelFlag, ...channelFlag, ...formatFlags("tabular", "json", "yaml") },
  examples: ["etcd", "etcd --channel 1.30/edge --format yaml"],
  async run([source = ""], { model, channel, format, output }) {
    const { release } = await lookUpInStore(source, { model, channel });
    const resources = release.resources
      .map(({ name, type, filename, description, revision, download }) => ({
        name,
        type,
        path: filename,
        description: description || undefined,
        revision,
        fingerprint: download["hash-sha-384"],
        size: download.size,
        origin: "store",
      }))
      .sort((a, b) => compareNames(a.name, b.name));
    if (format !== "tabular") return emitDocument(resources, { format, output });
    if (resources.length === 0) return note("No resources to display.");
    return emit(
      table(
        ["Resource", "Revision"],
        resources.map(({ name, revision }) => [name, revision]),
      ),
      output,
    );
  },
});
