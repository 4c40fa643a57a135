import { GrigriError } from "../../base/errors.ts";
import { ClientFiles, qualifiedName } from "../../client/files.ts";
import { follow } from "../../client/follow.ts";
import { chooseModel, splitModelName } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration, usageError } from "../flags.ts";
import { confirmDestruction } from "../prompt.ts";
import { destroyFlags, readTeardown } from "../removal-flags.ts";
import { modelContents } from "../render/model.ts";
import { connectTo, noteReconnecting } from "../session.ts";
import { note, tell } from "../terminal.ts";

/** How long the controller may be away in mid-teardown. It carries on when it is back, with or without us. */
const patienceMs = 120_000;

export const command = defineCommand({
  summary: "Destroy a model, with its applications and machines.",
  details:
    "It lists what will go, and asks for the name to be typed. The controller finishes the job even if this\ncommand is interrupted.",
  arguments: "MODEL",
  flags: {
    ...destroyFlags,
    timeout: duration("How long a failing or hanging hook may hold things up", { short: "t" }),
  },
  examples: ["shop", "dev:shop --no-prompt --timeout 30s"],
  async run([named = ""], flags) {
    const teardown = readTeardown(flags, flags.timeout);
    if (splitModelName(named).model === undefined) throw usageError("name the model after the colon");
    const files = new ClientFiles();
    const target = chooseModel(files, named);
    const connection = connectTo(target);
    const model = await connection.call("show-model", { model: target.model });
    if (model.isController) {
      throw new GrigriError("invalid", `model "${model.name}" belongs to the controller, and goes only with it`, {
        hint: `run: grigri destroy-controller ${target.controller}`,
      });
    }
    if (!flags["no-prompt"]) await confirmDestruction("model", model.name, [modelContents(model)]);

    const notes = await withActivity(`Destroying model "${model.name}"`, async (reporter) => {
      // By UUID: a model that took over the name during the prompt is not the one that was confirmed.
      const params = { model: model.uuid };
      await connection.call("destroy-model", { ...params, ...teardown });
      const events = follow(connection, "watch-removal", () => params, { onLost: noteReconnecting, patienceMs });
      for await (const event of events) {
        if (event.done) return event.notes;
        reporter.progress(event);
      }
      return [];
    });
    files.updateModels(target.controller, [], [qualifiedName(model)]);
    for (const line of notes) tell(line);
    note(`Model "${model.name}" is destroyed.`);
  },
});
