/** A Juju client deploys a bundle itself, from the steps that this lists. */

import { GrigriError, hasCode } from "../../../base/errors.ts";
import { type Bundle, charmKey } from "../../../charm/bundle.ts";
import { checkBundle } from "../../../charm/bundle-check.ts";
import { type BundleFiles, parseBundle } from "../../../charm/bundle-file.ts";
import { Findings } from "../../../charm/findings.ts";
import { writeYaml } from "../../../charm/yaml.ts";
import type { KnownCharm } from "../../../protocol/contents.ts";
import { bundleSteps } from "../bundle-steps.ts";
import { refuse } from "../errors.ts";
import { type Facade, method, type Visit } from "../facade.ts";
import { flag, struct, text } from "../params.ts";
import { isPendingId } from "../pending-resources.ts";
import { isLocal, noStoreBundles } from "../store-charms.ts";
import { grants } from "./deploying.ts";

const file = "bundle.yaml";

/** The text is all that there is: no path in it reaches the controller's disk. */
function readBundle(yaml: string): Bundle {
  const include = (): never => refuse("a file in a bundle", "the client must put its content in");
  const files: BundleFiles = {
    resolve: (_from, path) => (isPendingId(path) || /^[\w-]+$/.test(path) ? path : `/${path}`),
    exists: isPendingId,
    text: (path) => (path === file ? yaml : include()),
    base64: include,
  };
  const findings = new Findings();
  const parsed = parseBundle([file], files, findings);
  findings.settle("cannot read the bundle");
  if (!parsed) throw findings.error("cannot read the bundle");
  return parsed.bundle;
}

async function changesFor(visit: Visit, yaml: string): Promise<object[]> {
  const { target } = await visit.call("deployed-charms", {});
  const bundle = readBundle(yaml);
  const charms = new Map<string, KnownCharm>();
  for (const { charm } of bundle.applications) {
    if (charm.startsWith("/")) refuse("a charm's path in a bundle", "upload the charm, and give its URL");
    if (!isLocal(charm)) noStoreBundles();
    if (!charms.has(charm)) charms.set(charm, await visit.call("show-charm", { url: charm }));
  }
  const definitions = bundle.applications.flatMap((application) => {
    const known = charms.get(application.charm);
    return known ? [[charmKey(application), known.definition] as const] : [];
  });
  const applications = bundle.applications.map((application) => ({
    ...application,
    options: application.options.filter(({ name }) => !grants.includes(name)),
  }));
  // The steps are not one transaction, so what can be refused is refused before the first.
  const problems = checkBundle({ ...bundle, applications }, new Map(definitions));
  if (problems.length > 0) throw new GrigriError("invalid", "cannot deploy the bundle", { problems });
  return bundleSteps(bundle, charms, target);
}

export const bundle: Facade = {
  versions: [6],
  on: "model",
  methods: {
    GetChangesMapArgs: method(struct({ yaml: text }), async (visit, { yaml }, { describe }) => {
      try {
        return { changes: await changesFor(visit, yaml) };
      } catch (error) {
        if (!hasCode(error, "invalid", "unsupported", "too-large")) throw error;
        return { changes: [], errors: [describe(error).message] };
      }
    }),

    ExportBundle: method(struct({ "include-charm-defaults": flag, "include-series": flag }), async (visit, params) => {
      const { "include-charm-defaults": charmDefaults, "include-series": series } = params;
      const { bundle, overlay } = await visit.call("export-bundle", { charmDefaults, series });
      return { result: writeYaml(bundle) + (overlay ? `--- # overlay.yaml\n${writeYaml(overlay)}` : "") };
    }),
  },
};
