import { destroyController } from "../../admin/destroy-controller.ts";
import { findKept } from "../../admin/folder.ts";
import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration, toggle } from "../flags.ts";
import { confirmDestruction } from "../prompt.ts";
import { destroyFlags, readTeardown } from "../removal-flags.ts";
import { isEmpty, modelContents } from "../render/model.ts";
import { connectTo } from "../session.ts";
import { controllerContents, type Listing, rememberedContents, reportDryRun, reportTeardown } from "../teardown.ts";
import { note } from "../terminal.ts";

/** A controller that cannot list its models, being parked or frozen, can still be destroyed. */
async function contentsOf(
  files: ClientFiles,
  name: string,
  destroyAllModels: boolean,
  listing: Listing,
): Promise<string[]> {
  if (!files.controller(name)) return rememberedContents(files, name, "", listing);
  try {
    const models = await connectTo(chooseController(files, name)).call("models", {});
    const inUse = models.filter((model) => !model.isController && model.life === "alive" && !isEmpty(model));
    if (destroyAllModels || inUse.length === 0) return controllerContents(name, models, listing);
    // The controller would refuse too, but only after the name had been typed for nothing.
    throw new GrigriError("conflict", `controller "${name}" still has models`, {
      detail: inUse.map((model) => modelContents(model)).join("\n"),
      hint: "destroy them first, or add --destroy-all-models",
    });
  } catch (error) {
    if (!hasCode(error, "unreachable", "unavailable")) throw error;
    return rememberedContents(files, name, describeError(error), listing);
  }
}

export const command = defineCommand({
  summary: "Destroy a controller, with its models and their machines.",
  details: "It lists what will go, and asks for the name to be typed. If it is interrupted, run it again.",
  arguments: "NAME",
  flags: {
    "destroy-all-models": toggle("Also destroy the models that it still has"),
    ...destroyFlags,
    "model-timeout": duration("How long a failing or hanging hook may hold things up", { alias: "timeout" }),
  },
  examples: ["dev --destroy-all-models --dry-run", "dev --destroy-all-models --no-prompt --force"],
  async run([name = ""], flags) {
    const teardown = { ...readTeardown(flags, flags["model-timeout"]), destroyAllModels: flags["destroy-all-models"] };
    const files = new ClientFiles();
    if (!files.controller(name) && !findKept(files, name)) throw notFound("controller", name, files.controllerNames());
    if (flags["dry-run"] || !flags["no-prompt"]) {
      const listing = { dryRun: flags["dry-run"], storage: teardown.storage };
      const contents = await contentsOf(files, name, teardown.destroyAllModels, listing);
      if (flags["dry-run"]) return reportDryRun(contents, teardown.abandon);
      await confirmDestruction("controller", name, contents);
    }
    const report = await withActivity(`Destroying controller "${name}"`, (reporter) =>
      destroyController({ files, name, reporter, ...teardown }),
    );
    reportTeardown(files, name, report);
    note(`Controller "${name}" is ${report.abandoned.length > 0 ? "forgotten" : "destroyed"}.`);
  },
});
