import { own } from "../../base/records.ts";
import { search } from "../../client/charmhub/browse.ts";
import { storeAt } from "../../client/charmhub/store.ts";
import { defineCommand } from "../command.ts";
import { choice, text, usageError } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { findColumns, renderFound } from "../render/store.ts";
import { progress } from "../store.ts";
import { channelFlag, storeUrlFlag } from "../store-flags.ts";
import { note } from "../terminal.ts";

const legend = Object.entries(findColumns)
  .map(([letter, [heading]]) => `${letter} ${heading}`)
  .join(", ");

export const command = defineCommand({
  summary: "Search Charmhub for charms and bundles.",
  details: `The letters of --columns: ${legend}.`,
  arguments: "[QUERY]",
  flags: {
    category: text("NAME", "Only those in this category"),
    ...channelFlag,
    type: choice(["charm", "bundle"], "Only charms, or only bundles"),
    publisher: text("NAME", "Only those of this publisher"),
    columns: text("LETTERS", "The table's columns (default nbvps)"),
    ...storeUrlFlag,
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["postgresql", "--type bundle --columns nS"],
  async run([q = ""], { category, channel, type, publisher, columns = "nbvps", format, output, ...flags }) {
    const unknown = [...columns].find((letter) => !own(findColumns, letter));
    if (unknown) throw usageError(`there is no column "${unknown}"`, `choose from: ${legend}`);
    const found = await search(storeAt(flags["charmhub-url"], { progress }), { q, category, channel, type, publisher });
    if (format !== "tabular") return emitDocument(found, { format, output });
    if (found.length === 0) return note(`No matching ${type ? `${type}s` : "charms or bundles"}.`);
    return emit(renderFound(found, columns), output);
  },
});
