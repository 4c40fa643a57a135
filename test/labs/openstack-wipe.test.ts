/** A trusted charm deletes every security group rule in the project. */
import { type TestContext, test } from "vitest";
import type { Model } from "../e2e/harness/model.ts";
import { until } from "../e2e/harness/until.ts";
import { openstack } from "./openstack.ts";
import {
  addressesOf,
  charm,
  labBase,
  patiently,
  publicIp,
  Scene,
  served,
  settled,
  useHypervisor,
} from "./openstack-scene.ts";

const often = "firewall-check-interval=5s";

useHypervisor();

async function open(context: TestContext): Promise<{ scene: Scene; asFound: object }> {
  const scene = await Scene.open(context);
  await openstack.ignoreRuleFilters(scene.project);
  // Nobody would put back the rules of the project's own default group.
  for (const id of (await rules(scene)).ids) {
    await scene.project.request("network", "DELETE", `/security-group-rules/${id}`);
  }
  return { scene, asFound: await scene.project.snapshot() };
}

async function rules(scene: Scene): Promise<{ ids: string[]; effects: string[] }> {
  const all = (await scene.groups()).flatMap((group) => group.security_group_rules);
  const fields = "security_group_id direction ethertype protocol port_range_min port_range_max".split(" ");
  const effect = (rule) =>
    [...fields.map((field) => rule[field]), rule.remote_group_id, rule.remote_ip_prefix].join(" ");
  return { ids: all.map(({ id }) => id), effects: all.map(effect).sort() };
}

/** An exposed site, and beside it the charm that does the harm. */
async function deployed(scene: Scene, model: Model, { expect }: TestContext) {
  const earlier = (await scene.servers()).map(({ id }) => id);
  await model.run("deploy", charm("site"), "--constraints", publicIp);
  await model.run("deploy", charm("wiper"), "--trust", "--to", "0");
  await model.run("expose", "site");
  await settled(model);
  const server = (await scene.servers()).find(({ id }) => !earlier.includes(id));
  const site = () => served(addressesOf(server).v6);
  await expect.poll(site, patiently).toBe("site/0");
  const before = await rules(scene);
  async function wipe(): Promise<void> {
    await model.run("config", "wiper", "wipe=true");
    await until("the wipe", () => scene.hypervisor.exec(server.id, "ls", "/var/lib/wiped"));
  }
  async function healed(): Promise<void> {
    await expect.poll(async () => (await rules(scene)).effects, patiently).toEqual(before.effects);
    expect((await rules(scene)).ids.filter((id) => before.ids.includes(id))).toEqual([]);
    await expect.poll(site, patiently).toBe("site/0");
    await settled(model);
    expect((await model.run("firewall", "--history")).stdout).toMatch(
      /grigri did not remove it.*suspect: "wiper".*wiper\/0 {2}config-changed/s,
    );
  }
  return { site, wipe, healed };
}

test.concurrent("a controller elsewhere puts all back, and names the charm", async (context) => {
  const { expect } = context;
  const { scene, asFound } = await open(context);
  await scene.run("bootstrap", "local", "desk", "--config", `api-listen-address=${openstack.address}`, ...labBase);
  const model = await scene.addModel("work", "lab", "--config", often);
  const { wipe, healed } = await deployed(scene, model, context);
  await wipe();
  await healed();
  const filter = ["--replay", "--include-module", "juju.provider.openstack"];
  const { stdout } = await scene.run("debug-log", "-m", "controller", ...filter);
  expect(stdout).toMatch(/WARNING juju\.provider\.openstack.*tcp 8080.*wiper/);
  expect(stdout).toMatch(/WARNING juju\.provider\.openstack.*repaired: .*app-site/);
  await scene.run("destroy-controller", "desk", "--destroy-all-models", "--no-prompt");
  expect(await scene.project.snapshot()).toEqual(asFound);
});

test.concurrent("a controller inside is cut off, is brought back by doctor --repair, and can be killed", async (context) => {
  const { expect } = context;
  const { scene, asFound } = await open(context);
  const { project } = scene;
  // Its own check must not fall into the moment between the loss of its egress and the hypervisor's next look.
  const seldom = ["--config", "firewall-check-interval=1h"];
  await scene.run("bootstrap", "lab", "inside", "--bootstrap-constraints", publicIp, ...seldom, ...labBase);
  const model = await scene.addModel("work", "--config", often);
  const { site, wipe, healed } = await deployed(scene, model, context);
  await wipe();
  expect([await rules(scene), await site()]).toEqual([{ ids: [], effects: [] }, undefined]);
  // A command waits only a few seconds for the cloud's account, and a busy lab can take longer.
  const told = { status: 1, stderr: expect.stringContaining("doctor --repair") };
  await expect.poll(() => model.attempt("status"), patiently).toMatchObject(told);
  await scene.run("doctor", "--repair");
  await healed();

  const group = (await scene.groups()).find(({ name }) => name.includes("app-site"));
  const [network] = await project.list("network", "/networks?name=private", "networks");
  const theirs = { name: "load-balancer", network_id: network.id, security_groups: [group.id] };
  const { port } = await project.request("network", "POST", "/ports", { port: theirs });
  const killController = ["kill-controller", "inside", "--no-prompt"];
  expect(await scene.attempt(killController)).toMatchObject({ status: 1, stderr: expect.stringContaining(port.id) });
  await project.request("network", "DELETE", `/ports/${port.id}`);
  await scene.run(...killController);
  expect(await project.snapshot()).toEqual(asFound);
});
