/** Real charms and bundles. GRIGRI_CORPUS names a folder with charms/NAME/FILE.yaml and bundles/GROUP/FILE.yaml. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderOf, rejectionOf } from "../../test/support/charm-fixtures.ts";
import { readCharm } from "./charm-source.ts";
import { validate } from "./validate.ts";

const corpus = process.env.GRIGRI_CORPUS ?? "";
if (!corpus) console.warn("Skipped the corpus of real charms and bundles: set GRIGRI_CORPUS to its folder.");
const list = (folder) => (corpus ? readdirSync(join(corpus, folder)) : []);
const bundles = list("bundles").flatMap((group) => list(`bundles/${group}`).map((name) => `${group}/${name}`));

/** The corpus holds only the YAML of each charm. */
const lacksCode = /must be built first|its units will do nothing/;

const charmWarnings = {
  "kafka-k8s": /needs Kubernetes/,
  // A real typing mistake: a stray quote after the key.
  "kubernetes-worker": /did you mean "default"/,
};

const lacksCharm = /cannot read .*(\.charm|\/charm|\/keystone): no such file/;

/** Why each refused file is refused. All others must be valid. */
const refusals = {
  // These name a charm's folder, or a packed charm in a folder, that is not in the corpus.
  "libjuju/bundle-include-base64.yaml": lacksCharm,
  "libjuju/bundle-include-file.yaml": lacksCharm,
  "libjuju/kubernetes-model.yaml": lacksCharm,
  "openstack/keystone-bionic-train-cmr.yaml": lacksCharm,
  // Its includes are for each user to write.
  "landscape/deployer-format.yaml": /(repo|license)-file: no such file/,
  // These two are included by others, and are not bundles.
  "libjuju/config1.yaml": /has no applications/,
  "libjuju/config-base64.yaml": /has no applications|a bundle must be a map/,
  // The bundle that these two go over is not in the corpus.
  "misc/cos-offers.overlay.yaml": /has no charm/,
  "misc/cos-storage-small.overlay.yaml": /has no charm/,
};

function stackOf(name) {
  if (name === "libjuju/test-multi-overlay.yaml") return ["libjuju/bundle-with-overlay-multi.yaml", name];
  if (name.startsWith("kubernetes/core-")) return ["kubernetes/core.yaml", name];
  return /^kubernetes.*overlay/.test(name) ? ["kubernetes/charmed-kubernetes-1.35.yaml", name] : [name];
}

const pathsOf = (names) => names.map((each) => join(corpus, "bundles", each));

describe.runIf(corpus)("corpus", () => {
  test.each(list("charms"))("charm %s is valid, packs, and reads back the same", async (name) => {
    const { warnings } = await validate(join(corpus, "charms", name));
    expect(warnings.filter((warning) => !lacksCode.test(warning))).toEqual(
      name in charmWarnings ? [expect.stringMatching(charmWarnings[name])] : [],
    );
    const files = list(`charms/${name}`).map((file) => [file, readFileSync(join(corpus, "charms", name, file))]);
    const packed = await readCharm(folderOf({ ...Object.fromEntries(files), dispatch: "#!/bin/sh\n" }));
    const { definition } = await readCharm(join(folderOf({ "a.charm": packed.archive }), "a.charm"));
    expect(definition).toEqual(packed.definition);
  });

  test.each(bundles)("bundle %s is valid, or is refused for its stated reason", async (name) => {
    const [path, ...overlays] = pathsOf(stackOf(name));
    const lines = (await rejectionOf(validate(path, overlays))).split("\n");
    expect(lines).toEqual(lines.map(() => expect.stringMatching(refusals[name] ?? /^accepted$/)));
  });

  test("kubernetes-core merges with its overlays", async () => {
    const names = ["core", "core-calico.overlay", "core-containerd.overlay", "openstack.overlay"];
    const [path, ...overlays] = pathsOf(names.map((name) => `kubernetes/${name}.yaml`));
    const { applications, machines } = (await validate(path, overlays)).document;
    expect(Object.keys(machines)).toEqual(["0", "1"]);
    expect(Object.keys(applications)).toHaveLength(9);
    expect(applications).toMatchObject({
      easyrsa: { to: ["lxd:0"], base: "ubuntu@24.04" },
      "kubernetes-control-plane": { options: { channel: "1.34/edge", "allow-privileged": "true" } },
      "cinder-csi": { num_units: 0 },
    });
  });
});
