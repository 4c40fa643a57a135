import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Connection } from "../../client/connection.ts";
import { ClientFiles, type KnownModel, qualifiedName } from "../../client/files.ts";
import { follow } from "../../client/follow.ts";
import { chooseModel, type ModelTarget, splitModelName } from "../../client/target.ts";
import type { ModelInfo, Progress, StreamEvents } from "../../protocol/results.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration, usageError } from "../flags.ts";
import { confirmDestruction } from "../prompt.ts";
import { destroyFlags, readTeardown } from "../removal-flags.ts";
import { problemsOf } from "../render/failure.ts";
import { connectTo, noteReconnecting } from "../session.ts";
import { doomedContents, reportDryRun, reportTeardown } from "../teardown.ts";
import { note } from "../terminal.ts";

/** How long the controller may be away in mid-teardown. It carries on when it is back, with or without us. */
const patienceMs = 120_000;

async function followRemoval(
  connection: Connection,
  { name, uuid }: KnownModel,
  progress: (progress: Progress) => void,
): Promise<StreamEvents["watch-removal"]> {
  const events = follow(connection, "watch-removal", () => ({ model: uuid }), { onLost: noteReconnecting, patienceMs });
  for await (const event of events) {
    if (event.done) return event;
    if (event.stuck) {
      throw new GrigriError("leftovers", `cannot finish destroying model "${name}"`, {
        problems: problemsOf(event),
        hint: "the controller keeps trying, and the same command resumes; if the cloud is gone for good, add --abandon",
      });
    }
    progress(event);
  }
  throw new GrigriError("unavailable", `controller "${connection.name}" stopped reporting`);
}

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

function unlessGone(error: unknown): undefined {
  if (!hasCode(error, "not-found")) throw error;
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

    files.updateModels(target.controller, [model]);
    const report = await withActivity(`Destroying model "${model.name}"`, async ({ progress }) => {
      // By UUID: a model that took over the name during the prompt is not the one that was confirmed.
      if (present) await connection.call("destroy-model", { model: model.uuid, ...teardown }).catch(unlessGone);
      // The controller does not keep a report for ever.
      return followRemoval(connection, model, progress).catch(unlessGone);
    });
    if (report) reportTeardown(files, `${target.controller}-${model.name}`, report);
    files.updateModels(target.controller, [], [qualifiedName(model)]);
    note(`Model "${model.name}" is destroyed.`);
  },
});
