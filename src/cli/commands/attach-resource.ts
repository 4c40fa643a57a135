import { findFileResource } from "../../charm/resources.ts";
import type { Connection } from "../../client/connection.ts";
import { onlyFiles, type ResourceChoices, type ResourceSource, uploadResources } from "../../client/resources.ts";
import type { ApplicationCharm } from "../../protocol/refresh.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { readResources } from "../resource-flags.ts";
import { modelFlag, openModel } from "../session.ts";

async function filesOf(
  { connection, model }: { connection: Connection; model: string },
  { origin, definition }: ApplicationCharm,
  given: ResourceChoices,
): Promise<Record<string, ResourceSource>> {
  if (!origin || Object.values(given).every((source) => typeof source !== "number")) return onlyFiles(given);
  const [{ openStore }, { fetchResources }] = await Promise.all([
    import("../store.ts"),
    import("../../client/charmhub/fetch.ts"),
  ]);
  const declared = Object.keys(given).map((name) => findFileResource(definition, name));
  return fetchResources(await openStore(connection, model), { origin, resources: [] }, declared, given);
}

export const command = defineCommand({
  summary: "Give an application a new file for one of its charm's resources.",
  details: `The value is a file's path, or a revision in the store. Each unit runs upgrade-charm, where resource-get gives
it the new file.`,
  arguments: "APP NAME=FILE|NAME=REVISION...",
  flags: modelFlag,
  examples: ["web site=./site.tar.gz", "postgresql plugins=4"],
  async run([application = "", ...words], flags) {
    const given = readResources(words);
    const { connection, model } = await openModel(flags.model);
    const current = await connection.call("application-charm", { model, application });
    const files = await filesOf({ connection, model }, current, given);
    const resources = await uploadResources(connection, current.definition, files);
    return reportChanges(await connection.call("attach-resource", { model, application, resources }));
  },
});
