import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the cloud's network spaces.",
  flags: { ...modelFlag, short: toggle("Only their names"), ...formatFlags("tabular", "json", "yaml") },
  examples: ["", "--format json"],
  async run(_args, { format, output, short, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    const spaces = await connection.call("spaces", { model });
    if (format !== "tabular") {
      const entries = spaces.map(({ id, name, subnets }) => {
        const described = subnets.map(({ id, cidr }) => [
          cidr,
          { type: cidr.includes(":") ? "ipv6" : "ipv4", "provider-id": id, status: "in-use", zones: [] },
        ]);
        return short ? name : { id, name, subnets: Object.fromEntries(described) };
      });
      return emitDocument({ spaces: entries }, { format, output });
    }
    if (spaces.length === 0) return note("This model's cloud has a single network, and so no spaces.");
    if (short)
      return emit(
        table(
          ["Space"],
          spaces.map(({ name }) => [name]),
        ),
        output,
      );
    const rows = spaces.flatMap(({ id, name, subnets: [first, ...others] }) => [
      [name, id, first?.cidr ?? ""],
      ...others.map(({ cidr }) => ["", "", cidr]),
    ]);
    return emit(table(["Name", "Space ID", "Subnets"], rows), output);
  },
});
