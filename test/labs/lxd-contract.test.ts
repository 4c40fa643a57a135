import { afterAll, beforeAll } from "vitest";
import type { Credential } from "../../src/base/cloud-definition.ts";
import { type CloudUnderTest, cloudContract } from "../contract/cloud-contract.ts";
import { lab } from "./lab.ts";
import { addProject, env, LxdRig, redeem } from "./lxd-rig.ts";

let credential: Credential;

beforeAll(async () => {
  await lab.up();
  await addProject("contract");
  credential = await redeem(await lab.token("contract"));
});

afterAll(() => lab.lxc("project", "delete", "contract"));

function subject(rig: LxdRig): CloudUnderTest {
  return {
    cloud: rig.cloud,
    base: "debian@12",
    runsPrograms: true,
    copy: async ({ mark }, name) => void (await rig.lxc("copy", mark.name, name)),
    crash: async ({ mark }) => void (await rig.lxc("stop", "--force", mark.name)),
    damageMark: async ({ mark }) => void (await rig.lxc("config", "set", mark.name, "user.grigri.mark={")),
    exists: async (name) => (await rig.names()).includes(name),
    tearDown: () => rig.tearDown(),
  };
}

cloudContract("LXD, over its socket", () => subject(new LxdRig()));
cloudContract("LXD, over TLS and in a project", () =>
  subject(new LxdRig({ endpoint: env.LXD_LAB_URL, project: "contract" }, credential)),
);
