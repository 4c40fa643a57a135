import { bootstrap } from "../../admin/bootstrap.ts";
import { isModelName } from "../../base/names.ts";
import { ClientFiles, qualifiedName } from "../../client/files.ts";
import { refreshModels } from "../../client/models.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { text, usageError } from "../flags.ts";
import { addModel, noSwitchFlag, select } from "../selection.ts";
import { connectTo } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Create a controller.",
  details: 'The cloud "local" is this machine. NAME defaults to the cloud\'s name. Running it again is harmless.',
  arguments: "CLOUD [NAME]",
  flags: {
    ...configFlag,
    "default-model": text("NAME", "Also add this model, and select it", { short: "d", alias: "add-model" }),
    ...noSwitchFlag,
  },
  unsupported: `--agent-version --auto-upgrade --bootstrap-base --bootstrap-constraints --bootstrap-image
    --bootstrap-series --build-agent --clouds --constraints --controller-charm-channel --controller-charm-path
    --credential --db-snap --db-snap-asserts --force --keep-broken --metadata-source --model-default --regions
    --storage-pool --to`.split(/\s+/),
  examples: ["local dev", "local dev --default-model shop --config api-port=17071"],
  async run([cloud = "", name = cloud], flags) {
    const wanted = flags["default-model"];
    if (wanted !== undefined && !isModelName(wanted)) {
      throw usageError(`"${wanted}" is not a valid model name`, "use lower-case letters, digits and hyphens");
    }
    const config = await readConfigFlag(flags.config);
    const files = new ClientFiles();
    const { created } = await withActivity(`Bootstrapping controller "${name}"`, (reporter) =>
      bootstrap({ files, cloud, name, config, reporter }),
    );
    const target = chooseController(files, name);
    note(
      `Controller "${name}" ${created ? "is ready" : "already exists, and is running"} at ${target.record.addresses.join(", ")}.`,
    );

    const models = await refreshModels(files, connectTo(target));
    const existing = models.find((model) => model.name === wanted);
    const model = existing ? qualifiedName(existing) : wanted && (await addModel(files, target, { name: wanted }));
    if (!flags["no-switch"]) select(files, name, model);
    if (created && !model) note("Next, create a model to deploy into: grigri add-model NAME");
  },
});
