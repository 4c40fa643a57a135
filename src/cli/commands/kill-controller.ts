import { findKept } from "../../admin/folder.ts";
import { killController } from "../../admin/kill-controller.ts";
import { describeError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { Connection } from "../../client/connection.ts";
import { ClientFiles } from "../../client/files.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration } from "../flags.ts";
import { confirmDestruction } from "../prompt.ts";
import { doomFlags, readStorageChoice } from "../removal-flags.ts";
import { controllerContents, type Listing, rememberedContents, reportDryRun, reportTeardown } from "../teardown.ts";
import { note } from "../terminal.ts";

const briefly = { probeMs: 500, callMs: 1500 };

/** Asks once, and does not bring back a controller that is down. */
async function contentsOf(files: ClientFiles, name: string, listing: Listing): Promise<string[]> {
  const record = files.controller(name);
  if (!record) return rememberedContents(files, name, "", listing);
  return new Connection(record, name, { times: briefly }).call("models", {}).then(
    (models) => controllerContents(name, models, listing),
    (error) => rememberedContents(files, name, describeError(error), listing),
  );
}

export const command = defineCommand({
  summary: "Destroy a controller and all its models, even if it does not answer.",
  details: `A controller that answers is asked to remove its models. Otherwise it is stopped, and whatever carries its
mark is removed straight from the clouds, with no hooks. It also clears up after a bootstrap that was cut short.`,
  arguments: "NAME",
  flags: {
    ...doomFlags,
    timeout: duration("How long the controller may go without removing anything (default 5m); 0 does not ask it", {
      short: "t",
    }),
  },
  examples: ["dev", "dev --no-prompt --release-storage --timeout 30s"],
  async run([name = ""], flags) {
    const { timeout: timeoutMs, abandon } = flags;
    const storage = readStorageChoice(flags);
    const listing = { dryRun: flags["dry-run"], storage };
    const files = new ClientFiles();
    if (!files.controller(name) && !findKept(files, name)) throw notFound("controller", name, files.controllerNames());
    if (flags["dry-run"]) return reportDryRun(await contentsOf(files, name, listing), abandon);
    if (!flags["no-prompt"]) await confirmDestruction("controller", name, await contentsOf(files, name, listing));
    const report = await withActivity(`Killing controller "${name}"`, (reporter) =>
      killController({ files, name, timeoutMs, abandon, storage, reporter }),
    );
    reportTeardown(files, name, report);
    note(`Controller "${name}" is ${report.abandoned.length > 0 ? "forgotten" : "destroyed"}.`);
  },
});
