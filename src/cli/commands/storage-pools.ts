import { compareNames } from "../../base/names.ts";
import { defineCommand } from "../command.ts";
import { commaList } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { poolTable } from "../render/storage.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the pools that storage can come from.",
  flags: {
    ...modelFlag,
    name: commaList("NAME,...", "Only these pools"),
    provider: commaList("PROVIDER,...", "Only the pools of these providers"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "--provider cinder --format json"],
  async run(_args, { format, output, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    const admits = (only: readonly string[], value: string): boolean => only.length === 0 || only.includes(value);
    const pools = (await connection.call("storage-pools", { model }))
      .filter(({ name, provider }) => admits(flags.name, name) && admits(flags.provider, provider))
      .sort((a, b) => compareNames(a.name, b.name));
    if (format === "tabular") {
      if (pools.length === 0) note("No storage pools to show.");
      return emit(poolTable(pools), output);
    }
    const entries = pools.map(({ name, provider, attributes }) => [
      name,
      { provider, ...(Object.keys(attributes).length > 0 && { attrs: attributes }) },
    ]);
    return emitDocument(Object.fromEntries(entries), { format, output });
  },
});
