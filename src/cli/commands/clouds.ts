import { cloudDocument, type ListedCloud, listClouds } from "../cloud-listing.ts";
import { readsBoth, scopeFlags, scopeToRead } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";

const headings = ["Cloud", "Regions", "Default", "Type", "Credentials", "Source", "Description"];

function row({ name, definition, source, defaultRegion, credentials }: ListedCloud): (string | number | undefined)[] {
  // Juju's word stays in JSON and YAML. Here it would pass for the name of the cloud or the type beside it.
  const holder = source === "local" ? "client" : source;
  return [name, definition.regions.length, defaultRegion, definition.type, credentials, holder, definition.description];
}

export const command = defineCommand({
  summary: "List the clouds.",
  details: `${readsBoth}\nIn JSON and YAML, the client's entry stands for a cloud that both have.`,
  flags: {
    ...scopeFlags,
    all: toggle("Include clouds that have no credential (they always are)"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "--client --format yaml"],
  async run(_args, { format, output, ...flags }) {
    const clouds = listClouds(await scopeToRead(flags));
    if (format === "tabular") return emit(table(headings, clouds.map(row)), output);
    await emitDocument(Object.fromEntries(clouds.map((each) => [each.name, cloudDocument(each)])), { format, output });
  },
});
