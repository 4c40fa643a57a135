import { bootstrap } from "../../admin/bootstrap.ts";
import { findKept } from "../../admin/folder.ts";
import { isModelName } from "../../base/names.ts";
import { ClientFiles, qualifiedName } from "../../client/files.ts";
import { refreshModels } from "../../client/models.ts";
import { type ControllerTarget, chooseController } from "../../client/target.ts";
import type { Changed } from "../../protocol/results.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { text, toggle, usageError } from "../flags.ts";
import { addAndAnnounce, credentialFlag } from "../new-model.ts";
import { machineFlags } from "../placement-flags.ts";
import { noSwitchFlag, select } from "../selection.ts";
import { connectTo } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";
import { note, tell, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Create a controller.",
  details: `The cloud "local" is this machine, and "localhost" is its LXD; "grigri clouds" lists them all. NAME defaults
to the cloud's name. It checks the cloud before it makes anything, as "grigri doctor CLOUD" does. Running it again
is harmless, and finishes a bootstrap that was cut short.`,
  arguments: "CLOUD[/REGION] [NAME]",
  flags: {
    ...credentialFlag,
    "bootstrap-base": { ...machineFlags.base, help: "The operating system of the controller's machine" },
    "bootstrap-constraints": { ...machineFlags.constraints, help: "What the controller's machine must have" },
    constraints: {
      ...machineFlags.constraints,
      help: "Those of the controller's machine and model, and of --default-model",
    },
    to: text("HOST", "The controller's machine, by its host name; or zone=NAME"),
    "keep-broken": toggle("After a failure, keep the instance to look at"),
    ...configFlag,
    "model-default": { ...configFlag.config, help: "Likewise, for every model" },
    "default-model": text("NAME", "Also add this model, and select it", { short: "d", alias: "add-model" }),
    ...noSwitchFlag,
  },
  unsupported: `--agent-version --auto-upgrade --bootstrap-image --bootstrap-series --build-agent --clouds
    --controller-charm-channel --controller-charm-path --db-snap --db-snap-asserts --force --metadata-source --regions
    --storage-pool`.split(/\s+/),
  examples: [
    "local dev --default-model shop --config api-port=17071",
    "localhost lab --bootstrap-base debian@12 --model-default default-base=debian@12",
    "rack --to node-3 --keep-broken",
    "manual/ubuntu@10.0.0.5",
  ],
  async run([cloud = "", name = cloud.startsWith("manual/") ? "manual" : cloud.replaceAll("/", "-")], flags) {
    const wanted = flags["default-model"];
    if (wanted !== undefined && !isModelName(wanted)) {
      throw usageError(`"${wanted}" is not a valid model name`, "use lower-case letters, digits and hyphens");
    }
    const settings = {
      credential: flags.credential,
      base: flags["bootstrap-base"],
      constraints: flags["bootstrap-constraints"],
      modelConstraints: flags.constraints,
      placement: flags.to,
      keepBroken: flags["keep-broken"],
      config: await readConfigFlag(flags.config),
      modelDefaults: await readConfigFlag(flags["model-default"]),
    };
    const files = new ClientFiles();
    const interrupted = (): void => {
      if (findKept(files, name) && !files.controller(name))
        tell(`\nTo resume, repeat this command. To clean up instead, run: grigri kill-controller ${name}`);
      process.kill(process.pid, "SIGINT");
    };
    process.once("SIGINT", interrupted);
    const { created } = await withActivity(`Bootstrapping controller "${name}"`, (reporter) =>
      bootstrap({ files, cloud, name, reporter, ...settings }),
    ).finally(() => process.off("SIGINT", interrupted));
    const target = chooseController(files, name);
    note(
      `Controller "${name}" ${created ? "is ready" : "already exists, and is running"} at ${target.record.addresses.join(", ")}.`,
    );

    const models = await refreshModels(files, connectTo(target));
    const existing = models.find((model) => model.name === wanted);
    const model = existing ? qualifiedName(existing) : wanted && (await addAndAnnounce(files, target, wanted));
    if (flags.constraints) await constrain(target, ["controller", ...(model ? [model] : [])], flags.constraints);
    if (!flags["no-switch"]) select(files, name, model);
    if (created && !model) note("Next, create a model to deploy into: grigri add-model NAME");
  },
});

async function constrain(target: ControllerTarget, models: readonly string[], constraints: string): Promise<void> {
  const set = (model: string): Promise<Changed> => connectTo(target).call("set-constraints", { model, constraints });
  const warnings = (await Promise.all(models.map(set))).flatMap((changed) => changed.warnings);
  for (const warning of new Set(warnings)) warn(warning);
}
