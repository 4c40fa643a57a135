import { setTimeout as pause } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { cloudContract } from "../contract/cloud-contract.ts";
import { firewallContract } from "../contract/firewall-contract.ts";
import { volumeContract } from "../contract/volume-contract.ts";
import { openstack } from "./openstack.ts";
import { base, OpenStackRig, patiently } from "./openstack-rig.ts";

let rig: OpenStackRig;

beforeAll(async () => {
  rig = new OpenStackRig(await openstack.project("contract"));
});

afterAll(() => openstack.ignoreRuleFilters(false));

// A list takes much of the time that the services need for what is awaited.
const subject = () => ({ cloud: rig.cloud, base, wait: () => pause(700), tearDown: () => rig.tearDown() });

describe.each([false, true])("with ignore-rule-filters %s", (isOn) => {
  beforeAll(() => openstack.ignoreRuleFilters(isOn));

  cloudContract("OpenStack", () => ({
    ...subject(),
    copy: async ({ id }, name) => void (await rig.addServer({ name, metadata: (await rig.server(id)).metadata })),
    async crash({ id }) {
      await rig.project.request("compute", "POST", `/servers/${id}/action`, { "os-stop": null });
      await expect.poll(async () => (await rig.server(id)).status, patiently).toBe("SHUTOFF");
    },
    damageMark: ({ id }) =>
      rig.project.request("compute", "POST", `/servers/${id}/metadata`, { metadata: { "grigri-mark": "grigri/" } }),
    exists: async (name) => (await rig.servers()).some((server) => server.name === name),
  }));
  firewallContract("OpenStack", () => ({ ...subject(), user: rig.firewallUser }));
  volumeContract("OpenStack", () => ({ ...subject(), user: rig.volumeUser }));
});
