/** A host is one instance, so the contract runs on two hosts, in the place that a sweep opens. */
import { afterAll, beforeAll, vi } from "vitest";
import type { InstanceRef, InstanceSpec } from "../../src/clouds/cloud.ts";
import { AddedHosts } from "../../src/clouds/manual/added-hosts.ts";
import { Host } from "../../src/clouds/manual/host.ts";
import { ManualCloud } from "../../src/clouds/manual/manual-cloud.ts";
import { cloudContract } from "../contract/cloud-contract.ts";
import { Site } from "./metal-manual-site.ts";

const names = ["one", "two"];
let site: Site;

beforeAll(async () => {
  site = await Site.start(...names);
  site.configure(`ControlMaster auto\nControlPath ${site.folder}/%h\nControlPersist 2`);
  vi.stubEnv("PATH", site.env.PATH);
});
afterAll(() => site?.close());

cloudContract("manual", () => {
  const hosts = names.map((name) => new Host(site.login(name)));
  const [first, second] = hosts.map((host) => new ManualCloud(host)) as [ManualCloud, ManualCloud];
  const cloud = Object.assign(new AddedHosts(hosts), {
    describe: () => first.describe(),
    // Two of these at once race for the first host, which only one may get.
    create: (spec: InstanceSpec) => first.create(spec).catch(() => second.create(spec)),
    readFile: (ref: InstanceRef, path: string) => first.readFile(ref, path),
  });
  return {
    cloud,
    plant: (ref, path, text) => first.hosting.writeFile(ref, path, Buffer.from(text), 0o600),
    exists: async (name) => (await site.on("one", "cat /var/lib/grigri-host/mark.json")).includes(name),
    damageMark: () => site.on("one", "echo torn >/var/lib/grigri-host/mark.json").then(() => {}),
    async tearDown() {
      for (const name of names) await site.on(name, "rm -rf /var/lib/grigri-host");
    },
  };
});
