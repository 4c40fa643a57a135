import { deployCharm, localPath } from "../../client/deploy.ts";
import { type Located, locatePath } from "../../client/deploy-source.ts";
import { readAssignments } from "../assignments.ts";
import { readBindings } from "../bindings.ts";
import { bundleFlags, deployBundleFrom } from "../bundle-deploy.ts";
import { defineCommand } from "../command.ts";
import { askConsent } from "../consent.ts";
import { type Flags, isSet, list, refuseTogether, toggle, usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { machineFlags, unitFlags } from "../placement-flags.ts";
import { readResources } from "../resource-flags.ts";
import { modelFlag, openModel } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";
import { baseOfFlags, releaseFlags, seriesFlag } from "../store-flags.ts";

const charmFlags = {
  ...unitFlags,
  ...configFlag,
  ...machineFlags,
  ...seriesFlag,
  bind: list("'[ENDPOINT=]SPACE ...'", "The network space of an endpoint, or of all the others"),
  storage: list("STORE=DIRECTIVE", "Each unit's storage: a pool, a size and a count; may be repeated"),
  resource: list("NAME=FILE|REVISION", "A resource's file, or its revision in the store; may be repeated"),
};

function given(values: object, among: Flags): string[] {
  return Object.entries(values).flatMap(([name, value]) => (name in among && isSet(value) ? `--${name}` : []));
}

export const command = defineCommand({
  summary: "Deploy a charm or a bundle.",
  details: `SOURCE is a name in Charmhub, or the path of a charm folder, a .charm file or a bundle, starting with ./ or /.
A bundle is checked whole and applied in one step, and deploying it again changes nothing. "grigri wait" follows the rest.`,
  arguments: "SOURCE [APP]",
  flags: {
    ...modelFlag,
    ...releaseFlags,
    ...charmFlags,
    ...bundleFlags,
    trust: toggle("Let the charm, or those in a bundle that ask, read the cloud's credential"),
    force: toggle("Accept a base that the charm does not list, what it assumes, and any LXD profile"),
    "dry-run": toggle("Show what would be done, and change nothing"),
    "allow-unisolated": toggle("Agree to run the charms as you, on a cloud without isolation"),
  },
  unsupported: ["--device"],
  examples: [
    "postgresql --channel 14/stable",
    "./bundle.yaml --overlay ./small.yaml",
    "./web front -n 3 --config port=8080",
    "./store --storage data=cinder,10G",
  ],
  async run([source = "", application], flags) {
    const { force, trust, to, constraints, "dry-run": dryRun } = flags;
    const shared = { force, trust, allowUnisolated: flags["allow-unisolated"], askConsent, dryRun };
    const base = baseOfFlags(flags);
    const choices = readResources(flags.resource);
    const storage = readAssignments(flags.storage, "STORE=DIRECTIVE");
    const bindings = readBindings(flags.bind);
    const path = localPath(source);
    const [forStore] = given(flags, releaseFlags);
    if (path && forStore) throw usageError(`${forStore} is for names in the store, and ${source} is a path`);
    let found: Located;
    if (path === undefined)
      found = await (await import("../store-source.ts")).locateInStore(source, { ...flags, base }, choices);
    else found = await locatePath(path, choices);

    if ("bundle" in found) {
      const misplaced = [...given(flags, charmFlags), ...(application === undefined ? [] : ["an application name"])];
      if (misplaced.length > 0)
        throw usageError(
          `a bundle does not take ${misplaced.join(", ")}`,
          "put that in the bundle, or in an --overlay",
        );
      refuseTogether(flags, ["revision", "channel"]);
      return deployBundleFrom(await found.bundle(), flags, shared);
    }
    const [forBundles] = given(flags, bundleFlags);
    if (forBundles) throw usageError(`${forBundles} is for bundles, and ${source} is not one`);
    const config = await readConfigFlag(flags.config, application ?? found.name);
    const { connection, model } = await openModel(flags.model);
    const { charm, ...supplied } = await found.supply(connection, dryRun);
    const placing = { units: flags["num-units"], to, base, constraints, attachStorage: flags["attach-storage"] };
    const options = { ...shared, ...placing, model, application, config, storage, bindings, ...supplied };
    return reportChanges(await deployCharm(connection, charm, options), dryRun);
  },
});
