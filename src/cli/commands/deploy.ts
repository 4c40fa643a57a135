import { deployCharm, localSource } from "../../client/deploy.ts";
import { isBundle } from "../../host/bundle-source.ts";
import { readCharm } from "../../host/charm-source.ts";
import { readAssignments } from "../assignments.ts";
import { readBindings } from "../bindings.ts";
import { bundleFlags, deployBundleFrom } from "../bundle-deploy.ts";
import { defineCommand } from "../command.ts";
import { askConsent } from "../consent.ts";
import { isSet, list, toggle, usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { machineFlags, unitFlags } from "../placement-flags.ts";
import { modelFlag, openModel } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";

const charmFlags = {
  ...unitFlags,
  ...configFlag,
  ...machineFlags,
  bind: list("'[ENDPOINT=]SPACE ...'", "The network space of an endpoint, or of all the others"),
  storage: list("STORE=DIRECTIVE", "Each unit's storage: a pool, a size and a count; may be repeated"),
};

export const command = defineCommand({
  summary: "Deploy a charm or a bundle.",
  details: `SOURCE is the path of a charm folder, a .charm file or a bundle, starting with ./ or /. A bundle is checked
whole and applied in one step, and deploying it again changes nothing. "grigri wait" follows the rest.`,
  arguments: "SOURCE [APP]",
  flags: {
    ...modelFlag,
    ...charmFlags,
    ...bundleFlags,
    trust: toggle("Let the charm, or those in a bundle that ask, read the cloud's credential"),
    force: toggle("Accept a base that the charm does not list"),
    "allow-unisolated": toggle("Agree to run the charms as you, on a cloud without isolation"),
  },
  unsupported: "--channel --device --dry-run --map-machines --resource --revision --series".split(" "),
  examples: [
    "./bundle.yaml --overlay ./small.yaml",
    "./web front -n 3 --config port=8080",
    "./store --storage data=cinder,10G",
  ],
  async run([source = "", application], flags) {
    const path = localSource(source);
    const shared = { force: flags.force, trust: flags.trust, allowUnisolated: flags["allow-unisolated"], askConsent };
    if (await isBundle(path)) {
      const misplaced = Object.entries(flags)
        .filter(([name, value]) => name in charmFlags && isSet(value))
        .map(([name]) => `--${name}`);
      if (application !== undefined) misplaced.push("an application name");
      if (misplaced.length > 0) {
        throw usageError(
          `a bundle does not take ${misplaced.join(", ")}`,
          "put that in the bundle, or in an --overlay",
        );
      }
      return deployBundleFrom(path, flags, shared);
    }
    if (flags.overlay.length > 0) throw usageError(`--overlay is for bundles, and ${source} is not one`);
    const storage = readAssignments(flags.storage, "STORE=DIRECTIVE");
    const bindings = readBindings(flags.bind);
    const charm = await readCharm(path);
    const config = await readConfigFlag(flags.config, application ?? charm.definition.name);
    const { connection, model } = await openModel(flags.model);
    const { "num-units": units, to, base, constraints, "attach-storage": attachStorage } = flags;
    const options = { ...shared, model, application, units, to, config, base, constraints, storage, attachStorage };
    return reportChanges(await deployCharm(connection, charm, { ...options, bindings }));
  },
});
