import { notFound } from "../../base/suggest.ts";
import { defineCommand } from "../command.ts";
import { text } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the subnets of the cloud's spaces.",
  flags: { ...modelFlag, space: text("NAME", "Only those of this space"), ...formatFlags("yaml", "json") },
  unsupported: ["--zone"],
  examples: ["", "--space internal"],
  async run(_args, { format, output, space, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    const spaces = await connection.call("spaces", { model });
    const shown = spaces.filter(({ name }) => space === undefined || name === space);
    if (space !== undefined && shown.length === 0)
      throw notFound(
        "space",
        space,
        spaces.map(({ name }) => name),
      );
    if (spaces.length === 0) note("This model's cloud has a single network, and so no spaces.");
    const entries = shown.flatMap(({ name, subnets }) =>
      subnets.map(({ id, cidr, vlan }) => [
        cidr,
        {
          type: cidr.includes(":") ? "ipv6" : "ipv4",
          "provider-id": id,
          vlan,
          status: "in-use",
          space: name,
          zones: [],
        },
      ]),
    );
    return emitDocument({ subnets: Object.fromEntries(entries) }, { format, output });
  },
});
