/** Real bundles, with their real charms' metadata in the stand-in store. GRIGRI_CORPUS names their folder. */
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { readCharm } from "../../src/host/charm-source.ts";
import { withZip } from "../../src/host/charm-zip.ts";
import { relationKey } from "../../src/model/relations.ts";
import { folderOf } from "../support/charm-fixtures.ts";
import { openDesk, summary, topology } from "./bundle-desk.ts";

const corpus = process.env.GRIGRI_CORPUS && resolve(process.env.GRIGRI_CORPUS);
if (!corpus) console.warn("Skipped deploying the real bundles: set GRIGRI_CORPUS to the corpus's folder.");
const bundlePath = (name) => join(corpus, "bundles", name);

/** The corpus has no code, so each charm gets a hook that does nothing, and an empty file for each resource. */
async function publish(hub, name, release, extraFiles = {}) {
  const folder = join(corpus, "charms", name);
  const sources = readdirSync(folder).map((file) => [file, readFileSync(join(folder, file))]);
  const { archive, definition } = await readCharm(
    folderOf({ ...Object.fromEntries(sources), dispatch: "#!/bin/sh\n", ...extraFiles }),
  );
  const files = await withZip(archive, name, async (zip) => ({
    "metadata.yaml": await zip.text("metadata.yaml"),
    "config.yaml": (await zip.text("config.yaml")) ?? "",
  }));
  const resources = Object.fromEntries(definition.resources.map((each) => [each.name, ""]));
  const bases = [...new Set(definition.bases.map(({ base }) => base))];
  await hub.publish({ name, archive, files, resources, ...(bases.length > 0 && { bases }), ...release });
}

const relationsOf = ({ relations }) =>
  relations
    .all()
    .map(relationKey)
    .filter((key) => key.includes(" "))
    .sort();
const exposedOf = ({ applications }) => applications.all().flatMap(({ name, exposed }) => (exposed ? name : []));

describe.runIf(corpus)("from the stand-in store", () => {
  test("landscape-scalable deploys", async () => {
    const desk = await openDesk();
    const hub = await desk.openHub();
    await publish(hub, "postgresql", { channels: ["14/stable"] });
    await publish(hub, "rabbitmq-server", { channels: ["latest/edge"] });
    await publish(hub, "landscape-server", {});
    // The corpus has the rewritten haproxy, which lacks the options of the one that the bundle was written for.
    const options = ["default_timeouts", "services", "ssl_cert", "global_default_bind_options"];
    const config = `options:\n${options.map((name) => `  ${name}: { type: string }\n`).join("")}`;
    await publish(hub, "haproxy", { channels: ["latest/edge"] }, { "config.yaml": config });
    // The bundle names a packed charm that is not in the corpus.
    const overlays = [desk.write("store.yaml", "applications: { landscape-server: { charm: landscape-server } }")];

    await desk.apply(bundlePath("landscape/scalable-postgres14.yaml"), { overlays });
    const model = desk.model();
    expect(topology(model)).toEqual({
      "postgresql/0": "0",
      "rabbitmq-server/0": "1",
      "haproxy/0": "2",
      "landscape-server/0": "3",
    });
    expect(relationsOf(model)).toEqual([
      "haproxy:reverseproxy landscape-server:website",
      "landscape-server:database postgresql:database",
      "landscape-server:inbound-amqp rabbitmq-server:amqp",
      "landscape-server:outbound-amqp rabbitmq-server:amqp",
    ]);
    expect(exposedOf(model)).toEqual(["haproxy"]);
    expect(model.applications.need("postgresql")).toMatchObject({
      origin: { channel: "14/stable" },
      config: { plugin_ltree_enable: true, experimental_max_connections: 500 },
    });
    expect(summary(await desk.plan((await desk.export()).text, { prune: true }))).toEqual([]);
  });

  test("kubernetes-core deploys with its OpenStack overlay", async () => {
    const desk = await openDesk();
    const hub = await desk.openHub();
    const charms = `kubernetes-control-plane kubernetes-worker easyrsa containerd
      openstack-integrator openstack-cloud-controller cinder-csi`;
    for (const name of charms.split(/\s+/)) await publish(hub, name, {});
    // The corpus's calico predates the bundle's base, and its etcd lacks the endpoint that a build adds from a layer.
    await publish(hub, "calico", {}, { "manifest.yaml": "bases: [{ name: ubuntu, channel: '24.04' }]" });
    const etcd = `${readFileSync(join(corpus, "charms/etcd/metadata.yaml"))}requires: { certificates: tls-certificates }`;
    await publish(hub, "etcd", {}, { "metadata.yaml": etcd });
    // The published bundle is made of these first three fragments.
    const [core, ...overlays] = ["core", "core-calico.overlay", "core-containerd.overlay", "openstack.overlay"].map(
      (name) => bundlePath(`kubernetes/${name}.yaml`),
    );
    await expect(desk.apply(core, { overlays })).rejects.toMatchObject({
      problems: [{ message: '"openstack-integrator" asks for the cloud\'s credential' }],
    });

    await desk.apply(core, { overlays, trust: true });
    const model = desk.model();
    expect(topology(model)).toEqual({
      "kubernetes-control-plane/0": "0",
      "etcd/0": "0",
      "easyrsa/0": "0/lxd/0",
      "kubernetes-worker/0": "1",
      "openstack-integrator/0": "2",
      "calico of kubernetes-control-plane/0": "0",
      "calico of kubernetes-worker/0": "1",
      "containerd of kubernetes-control-plane/0": "0",
      "containerd of kubernetes-worker/0": "1",
      "openstack-cloud-controller of openstack-integrator/0": "2",
      "cinder-csi of openstack-integrator/0": "2",
    });
    expect(relationsOf(model)).toHaveLength(17);
    expect(exposedOf(model)).toEqual(["kubernetes-control-plane", "kubernetes-worker"]);
    expect(model.machines.need("1")).toMatchObject({
      base: "ubuntu@24.04",
      constraints: "cores=2 mem=8192M root-disk=16384M",
    });
    expect(model.applications.need("kubernetes-control-plane")).toMatchObject({
      config: { "allow-privileged": "true" },
      annotations: { "gui-x": "800" },
    });
    expect(model.applications.all().flatMap(({ name, trusted }) => (trusted ? name : []))).toEqual([
      "openstack-integrator",
    ]);
    expect(summary(await desk.plan((await desk.export()).text, { prune: true }))).toEqual([]);
  });
});
