/** A bootstrap names the network path that is broken, and finishes on the same node once that is mended. */

import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import type { MaasSimulator } from "../maas/simulator.ts";
import type { Hypervisor } from "./hypervisor/hypervisor.ts";
import { guestId, maasLab } from "./hypervisor/maas.ts";

let maas: MaasSimulator;
let hypervisor: Hypervisor;
let sandbox: Sandbox;

beforeAll(async () => {
  ({ maas, hypervisor } = await maasLab({ nodes: [{ hostname: "only" }], stepMs: 10 }));
  sandbox = new Sandbox();
  const clouds = { rack: { type: "maas", endpoint: maas.url, config: { "settling-time": "1s" } } };
  const credentials = { rack: { mine: { "auth-type": "oauth1", "maas-oauth": maas.key() } } };
  sandbox.write("data/clouds.yaml", JSON.stringify({ clouds }));
  sandbox.write("data/credentials.yaml", JSON.stringify({ credentials }));
});
afterAll(async () => {
  try {
    await sandbox?.close();
  } finally {
    await maas?.close();
    await hypervisor?.close();
  }
});

const onNode = (script: string) => hypervisor.exec(guestId(maas.node("only")), "sh", "-ec", script);
/** Replaces the rule before. */
const block = (hook: string, match: string) =>
  onNode(`nft 'flush ruleset; table inet test { chain c { type filter hook ${hook} priority 0;
    ${match} reject with tcp reset; }; }'`);

test("each broken path is named, with its evidence, and the same command resumes", async () => {
  const command = ["bootstrap", "rack", "--keep-broken", "--constraints", "cores=2", "--debug"];
  // The client hears that the node is deployed only once the rule is in place.
  let blocked: Promise<boolean> | undefined;
  const holdBack = () => {
    if (maas.node("only").deployment?.booted)
      blocked ??= until("the node", () => block("output", `tcp dport ${new URL(maas.url).port}`).then(() => true));
    return blocked;
  };
  maas.intercept("GET machines/", holdBack, Infinity);
  const cutOffFromCloud = await sandbox.attempt(command);
  expect(cutOffFromCloud.stderr).toMatch(
    /ERROR the path from the controller to the cloud's API is broken.*ECONNREFUSED.*hint: give the instance's network a route/s,
  );

  await block("input", "iifname != lo tcp dport 17070");
  const cutOffFromClient = await sandbox.attempt(command);
  expect(cutOffFromClient.stderr).toMatch(
    /Resuming.*ERROR the path from this host to the controller is broken.*:17070/s,
  );
  const evidence = readFileSync(/evidence .* is in (.*)/.exec(cutOffFromClient.stderr)[1], "utf8");
  expect(evidence).toMatch(/: controller log\n.*is serving.*: network, clock and disk\n.*198\.18\.0\./s);

  await onNode("nft flush ruleset");
  const { stderr } = await sandbox.run(...command);
  expect(stderr).toMatch(/DEBUG POST \S+ on controller "rack": 200.*Done: instance \w+, SSH \w+, copy \w+/s);
  expect(maas.node("only").deployments).toBe(1);
  expect((await sandbox.run("model-constraints", "-m", "controller")).stdout).toContain("cores=2");
  for (const part of maas.key().split(":"))
    expect(cutOffFromCloud.stderr + cutOffFromClient.stderr + evidence + stderr).not.toContain(part);
});
