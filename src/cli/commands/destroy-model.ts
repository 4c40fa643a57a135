import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Connection } from "../../client/connection.ts";
import { destroyModel, forgetModel } from "../../client/destroy-model.ts";
import { ClientFiles, type KnownModel } from "../../client/files.ts";
import { chooseModel, type ModelTarget, splitModelName } from "../../client/target.ts";
import type { ModelInfo } from "../../protocol/results.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration, usageError } from "../flags.ts";
import { confirmDestruction } from "../prompt.ts";
import { destroyFlags, readTeardown } from "../removal-flags.ts";
import { connectTo, noteReconnecting } from "../session.ts";
import { doomedContents, reportDryRun, reportTeardown } from "../teardown.ts";
import { note } from "../terminal.ts";

/** One that went after an earlier command was interrupted is no longer `present`, but is still in models.yaml. */
async function findModel(
  files: ClientFiles,
  { controller, record, model: named }: ModelTarget,
  connection: Connection,
): Promise<{ model: KnownModel; present?: ModelInfo }> {
  try {
    const model = await connection.call("show-model", { model: named });
    return { model, present: model };
  } catch (error) {
    const spellings = [named, `${record.user}/${named}`];
    const [qualified = "", uuid] =
      [...files.models(controller)].find((entry) => entry.some((each) => spellings.includes(each))) ?? [];
    const [owner = "", name = ""] = qualified.split("/");
    if (!uuid || !hasCode(error, "not-found")) throw error;
    return { model: { owner, name, uuid } };
  }
}

export const command = defineCommand({
  summary: "Destroy a model, with its applications and machines.",
  details: `It lists what will go, and asks for the name to be typed. The controller finishes the job even if this
command is interrupted; run it again for the report.`,
  arguments: "MODEL",
  flags: {
    ...destroyFlags,
    timeout: duration("How long a failing or hanging hook may hold things up", { short: "t" }),
  },
  examples: ["shop", "shop --release-storage --dry-run", "dev:shop --no-prompt --timeout 30s"],
  async run([named = ""], flags) {
    const teardown = readTeardown(flags, flags.timeout);
    if (splitModelName(named).model === undefined) throw usageError("name the model after the colon");
    const files = new ClientFiles();
    const target = chooseModel(files, named);
    const connection = connectTo(target);
    const { model, present } = await findModel(files, target, connection);
    if (present?.isController) {
      throw new GrigriError("invalid", `model "${model.name}" belongs to the controller, and goes only with it`, {
        hint: `run: grigri destroy-controller ${target.controller}`,
      });
    }
    const contents = (dryRun: boolean): string[] => doomedContents(present ? [present] : [], { dryRun, ...teardown });
    if (flags["dry-run"]) return reportDryRun(contents(true), teardown.abandon);
    if (present && !flags["no-prompt"]) await confirmDestruction("model", model.name, contents(false));

    const report = await withActivity(`Destroying model "${model.name}"`, ({ progress }) =>
      destroyModel(files, connection, model, present ? teardown : "only-follow", {
        progress,
        onLost: noteReconnecting,
      }),
    );
    if (report) reportTeardown(files, `${target.controller}-${model.name}`, report);
    forgetModel(files, connection, model);
    note(`Model "${model.name}" is destroyed.`);
  },
});
