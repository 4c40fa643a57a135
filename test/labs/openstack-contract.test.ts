import { setTimeout as pause } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { cloudContract } from "../contract/cloud-contract.ts";
import { firewallContract } from "../contract/firewall-contract.ts";
import { volumeContract } from "../contract/volume-contract.ts";
import { openstack } from "./openstack.ts";
import { base, OpenStackRig, patiently } from "./openstack-rig.ts";

let rig: OpenStackRig;

// A list takes much of the time that the services need for what is awaited.
const subject = () => ({ cloud: rig.cloud, base, wait: () => pause(700), tearDown: () => rig.tearDown() });

describe.each([false, true])("with ignore-rule-filters %s", (isOn) => {
  beforeAll(async () => {
    rig = new OpenStackRig(await openstack.project("contract"));
    if (isOn) await openstack.ignoreRuleFilters(rig.project);
  });

  test(`a filter on rules is ${isOn ? "ignored" : "obeyed"}`, async () => {
    await rig.all("security-groups");
    const found = await rig.project.list("network", "/security-group-rules?protocol=udp", "security_group_rules");
    expect(found.length > 0).toBe(isOn);
  });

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
