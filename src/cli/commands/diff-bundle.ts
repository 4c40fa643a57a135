import { diffBundle } from "../../client/bundles.ts";
import { bundleFlags } from "../bundle-deploy.ts";
import { findBundle } from "../bundle-source.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";
import { baseOfFlags, channelFlag, platformFlags } from "../store-flags.ts";
import { warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Compare a bundle with the model, in Juju's format.",
  details: `It prints {} if they agree. "grigri plan" also compares charms' files, storage, bindings and resources.
--channel, --base and --arch choose among the releases of a bundle in the store.`,
  arguments: "BUNDLE",
  flags: {
    ...modelFlag,
    ...bundleFlags,
    ...channelFlag,
    ...platformFlags,
    annotations: toggle("Compare annotations too"),
    ...formatFlags("yaml", "json"),
  },
  examples: ["./bundle.yaml", "./bundle.yaml --overlay ./small.yaml --map-machines 3=4"],
  async run([source = ""], flags) {
    const path = await findBundle(source, { ...flags, base: baseOfFlags(flags) });
    const { connection, model } = await openModel(flags.model);
    const { overlay: overlays, "map-machines": machines, annotations } = flags;
    const { diff, warnings } = await diffBundle(connection, path, { model, overlays, machines, annotations });
    for (const warning of warnings) warn(warning);
    await emitDocument(diff, flags);
  },
});
