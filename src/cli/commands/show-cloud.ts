import { cloudName } from "../../admin/clouds.ts";
import { notFound } from "../../base/suggest.ts";
import { cloudDocument, listClouds } from "../cloud-listing.ts";
import { readsBoth, scopeFlags, scopeToRead } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { emit, emitDocument, formatFlags, serialize } from "../output.ts";

export const command = defineCommand({
  summary: "Show a cloud's endpoint, regions and settings.",
  details: readsBoth,
  arguments: "NAME",
  flags: { ...scopeFlags, ...formatFlags("yaml", "json") },
  unsupported: ["--include-config"],
  examples: ["localhost", "lab --controller dev --format json"],
  async run([named = ""], flags) {
    const clouds = listClouds(await scopeToRead(flags));
    const names = clouds.map(({ name }) => name);
    const name = cloudName(named, names);
    const documents = clouds.filter((each) => each.name === name).map((each) => ({ name, ...cloudDocument(each) }));
    if (documents.length === 0) throw notFound("cloud", name, new Set(names));
    if (flags.format === "json") return emitDocument(documents, flags);
    const texts = await Promise.all(documents.map((each) => serialize(each, "yaml")));
    await emit(texts.join("---\n"), flags.output);
  },
});
