/** A controller's life on the simulated MAAS, whose deployed nodes boot. The lab has no way out, and so no node has. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { http } from "../e2e/harness/http.ts";
import { exampleBundle, Model, recorderCharm } from "../e2e/harness/model.ts";
import { kill, Sandbox } from "../e2e/harness/sandbox.ts";
import { patienceMs, until } from "../e2e/harness/until.ts";
import type { MaasSimulator } from "../maas/simulator.ts";
import { addressesOf } from "../maas/site.ts";
import type { Hypervisor } from "./hypervisor/hypervisor.ts";
import { guestId, maasLab } from "./hypervisor/maas.ts";

/** MAAS gives out the smallest node that fits. */
const nodes = [
  { hostname: "theirs", cores: 1, status: "Allocated", owner: "admin", agentName: "terraform" },
  { hostname: "chosen", cores: 16, tags: ["control"] },
  { hostname: "one-cable", cores: 1, subnets: ["pxe"] },
  { hostname: "bad-disk", cores: 2, trouble: "installer-fails" },
  ...Array.from({ length: 5 }, (_, i) => ({ hostname: `spare${i}` })),
  ...Array.from({ length: 6 }, () => ({ cores: 32, tags: ["miswired"], trouble: "cannot-call-home" })),
];
const overlay = {
  applications: {
    proxy: { bindings: { "": "public" }, constraints: "spaces=internal" },
    web: { bindings: { "": "public", store: "internal" } },
    store: { bindings: { "": "internal" } },
  },
};

let maas: MaasSimulator;
let hypervisor: Hypervisor;
let sandbox: Sandbox;

beforeAll(async () => {
  ({ maas, hypervisor } = await maasLab({ nodes, stepMs: 50, silenceMs: 500 }));
  sandbox = new Sandbox();
});
afterAll(async () => {
  try {
    await sandbox?.close();
  } finally {
    await maas?.close();
    await hypervisor?.close();
  }
});

async function addCloud() {
  // As a browser shows it.
  const clouds = {
    rack: {
      type: "maas",
      "auth-types": ["oauth1"],
      endpoint: `${maas.url}/r/machines`,
      config: { "settling-time": "1s" },
    },
  };
  const credentials = { rack: { mine: { "auth-type": "oauth1", "maas-oauth": maas.key() } } };
  await sandbox.run("add-cloud", "rack", "--client", "--file", sandbox.write("c.yaml", JSON.stringify({ clouds })));
  const file = sandbox.write("k.yaml", JSON.stringify({ credentials }));
  await sandbox.run("add-credential", "rack", "--client", "--file", file);
}

/** Kills the command at the worst moment: MAAS has allocated a node, and the client has not heard which. */
async function bootstrapTwice() {
  const command = ["bootstrap", "rack", "main", "--bootstrap-constraints", "tags=control"];
  maas.intercept("allocate", "withhold-reply");
  const first = sandbox.attempt(command);
  await Promise.race([first, until("the allocation", () => maas.held().includes("chosen"))]);
  await kill(sandbox.census.processes().filter(({ argv }) => argv.includes("bootstrap")));
  expect(await first).toMatchObject({ status: null });

  const { stderr } = await sandbox.run(...command);
  expect(stderr).toMatch(/Resuming.*Deploying.*SSH on instance chosen.*to instance chosen.*is ready/s);
  expect(maas.held()).toEqual(["theirs", "chosen"]);
  expect(maas.node("chosen").deployments).toBe(1);
}

/** Each node of one rack fails in the same way. The third is kept to look at, and the others are left alone. */
async function failOnWrongNetwork() {
  await sandbox.run("add-model", "unlucky");
  const model = new Model(sandbox, "unlucky");
  await model.run("add-machine", "--constraints", "tags=miswired");
  const rack = () => maas.site.nodes.filter(({ tags }) => tags.includes("miswired"));
  await until("a third failure", () => rack()[2].status === "Failed deployment");
  const diagnosis = /booted over PXE, but never reported back.*MAAS's own URL/s;
  const patiently = { timeout: patienceMs, interval: 1000 };
  await expect.poll(async () => (await model.run("why", "0")).stdout, patiently).toMatch(diagnosis);
  expect((await model.status()).machines[0]["machine-status"].message).toMatch(/never reported back/);
  return () => rack().map(({ deployments, owner }) => [deployments, owner]);
}

test("bootstrap, deploy a bundle onto two spaces, and give every node back", async () => {
  await addCloud();
  await bootstrapTwice();

  await sandbox.run("add-model", "shop");
  const model = new Model(sandbox, "shop");
  expect((await model.run("spaces")).stdout).toMatch(/internal .*198\.18\.1\.0\/24/);
  await model.run("deploy", exampleBundle, "--overlay", sandbox.write("overlay.yaml", JSON.stringify(overlay)));
  const [miswired] = await Promise.all([failOnWrongNetwork(), model.wait("--status", "active")]);
  expect(maas.node("bad-disk")).toMatchObject({ deployments: 1, status: "Ready" });
  expect(maas.node("one-cable").deployments).toBe(0);
  expect(maas.held()).toHaveLength(7);

  const { machines } = await model.status();
  const units = await model.units();
  const nodeOf = (unit) => maas.node(machines[units[unit].machine]["instance-id"]);
  const [port] = units["proxy/0"]["open-ports"];
  const proxy = `http://${addressesOf(nodeOf("proxy/0"))[0]}:${Number.parseInt(port, 10)}`;
  await http(`${proxy}/kv/colour`, "green");
  expect(JSON.parse((await http(`${proxy}/kv/colour`)).text).value).toBe("green");

  const script = 'on start note "$(network-get in --bind-address)" "$(network-get out --ingress-address)"';
  const placement = ["--to", units["web/0"].machine, "--bind", "in=public out=internal"];
  await model.settle("deploy", recorderCharm, `--config=script=${script}`, ...placement);
  const journal = await hypervisor.exec(guestId(nodeOf("web/0")), "cat", "/var/lib/recorder/journal");
  expect(journal).toContain(`recorder/0 ${addressesOf(nodeOf("web/0")).join(" ")}`);

  expect(miswired()).toEqual([[1, null], [1, null], [1, "admin"], ...Array(3).fill([0, null])]);

  const { stderr } = await sandbox.run("destroy-controller", "main", "--destroy-all-models", "--no-prompt");
  expect(stderr).not.toContain("shop: model shop");
  const ours = maas.site.nodes.slice(1);
  expect(ours.map(({ status, owner }) => [status, owner])).toEqual(nodes.slice(1).map(() => ["Ready", null]));
  expect(maas.node("theirs")).toMatchObject({ ...nodes[0], deployments: 0 });
});
