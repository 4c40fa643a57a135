/** Real charms and bundles. GRIGRI_CORPUS names a folder with charms/NAME/FILE.yaml and bundles/GROUP/FILE.yaml. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderOf, rejectionOf } from "../../test/support/charm-fixtures.ts";
import { checkDeployable } from "../charm/deployable.ts";
import { readBundle } from "./bundle-source.ts";
import { readCharm } from "./charm-source.ts";

const corpus = process.env.GRIGRI_CORPUS ?? "";
if (!corpus) console.warn("Skipped the corpus of real charms and bundles: set GRIGRI_CORPUS to its folder.");
const list = (folder) => (corpus ? readdirSync(join(corpus, folder)) : []);
const bundles = list("bundles").flatMap((group) => list(`bundles/${group}`).map((name) => `${group}/${name}`));

const undeployable = {
  "kafka-k8s": /Kubernetes/,
};

/** Any bundle may be refused for these: the corpus has no packed charms, and grigri has no store or KVM. */
const commonReasons = /is a store charm|is placed in KVM|cannot read .*(\.charm|\/charm|\/keystone): no such file/;

const ownReasons = {
  // A juju-deployer file with a Bazaar branch for a charm, the bootstrap machine for a host, and absent includes.
  "landscape/deployer-format.yaml": /"landscape" has no charm|no machine "0"|(repo|license)-file: no such file/,
  "libjuju/kubernetes-model.yaml": /Kubernetes bundles are not supported/,
  "libjuju/saas.yaml": /"saas" is not supported/,
  // These two are included by others, and are not bundles.
  "libjuju/config1.yaml": /has no applications/,
  "libjuju/config-base64.yaml": /has no applications|a bundle must be a map/,
  // The bundles that these two go over are not in the corpus.
  "misc/cos-offers.overlay.yaml": /has no charm|"offers" is not supported/,
  "misc/cos-storage-small.overlay.yaml": /has no charm/,
};

function stackOf(name) {
  if (name === "libjuju/test-multi-overlay.yaml") return ["libjuju/bundle-with-overlay-multi.yaml", name];
  if (name.startsWith("kubernetes/core-")) return ["kubernetes/core.yaml", name];
  return /^kubernetes.*overlay/.test(name) ? ["kubernetes/charmed-kubernetes-1.35.yaml", name] : [name];
}

describe.runIf(corpus)("corpus", () => {
  test.each(list("charms"))("charm %s packs, and reads back the same", async (name) => {
    const files = list(`charms/${name}`).map((file) => [file, readFileSync(join(corpus, "charms", name, file))]);
    // The corpus holds only the YAML of each charm.
    const packed = await readCharm(folderOf({ ...Object.fromEntries(files), dispatch: "#!/bin/sh\n" }));
    const { definition } = await readCharm(join(folderOf({ "a.charm": packed.archive }), "a.charm"));
    expect(definition).toEqual(packed.definition);
    // That charm has a real typing mistake, a stray quote after "default".
    expect(packed.warnings).toEqual(name === "kubernetes-worker" ? [expect.stringContaining('"default"?')] : []);
    expect(
      checkDeployable(definition)
        .map(({ message }) => message)
        .join(),
    ).toMatch(undeployable[name] ?? /^$/);
  });

  test.each(bundles)("bundle %s is refused only for known reasons", async (name) => {
    const [path, ...overlays] = stackOf(name).map((each) => join(corpus, "bundles", each));
    const lines = (await rejectionOf(readBundle(path, { overlays }))).split("\n");
    const others = lines.filter((line) => line !== "accepted" && !commonReasons.test(line));
    expect(others.filter((line) => !ownReasons[name]?.test(line))).toEqual([]);
    expect(others.length > 0).toBe(name in ownReasons);
  });
});
