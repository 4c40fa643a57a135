import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Reply } from "../../../test/maas/simulator.ts";
import { createCertificates, localNames } from "../../host/certificates.ts";
import { startRig, wanted } from "./rig.fixture.ts";

const findings = async (cloud, asked = wanted) =>
  (await cloud.checks(asked))
    .filter(({ result }) => result !== "ok")
    .map(({ name, result, message, detail, hint }) => `${name} ${result}: ${message} | ${detail ?? ""} | ${hint}`);
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("passes a sound site with reads alone, and says what a plain user cannot tell", async () => {
  const { cloud, maas, open } = await startRig();
  expect((await cloud.checks(wanted)).map(({ name, result }) => result === "ok" && name).join(" ")).toBe(
    "endpoint tls clock credential image capacity network racks dhcp power storage",
  );
  expect(await findings(open({}, maas.key("user1")))).toEqual(like(/^racks warning: cannot tell/));
  expect(maas.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});

test.each([
  [["keys-revoked"], [/^credential failed: .*the token, is unknown or was revoked.*sudo maas apikey/]],
  [["client-clock-behind"], [/^clock failed: .* is 90\d seconds behind.*fix NTP on /]],
  [["nothing-ready"], [/^capacity failed: no machine in MAAS is Ready.*4 Broken/]],
  [["image-syncing"], [/^image failed: .*not complete, and an import is under way/]],
  [["rack-down"], [/^racks failed: rack rack1 is not connected/, /^power failed: .*no connected rack/]],
  [["intel-rsd"], [/^power failed: node0: no connected rack has a driver .*describe-power-types/]],
  [["bmc-login"], [/^power failed: .*Incorrect password.*power settings/]],
  [["manual-power"], [/^power warning: .*wait for a person/]],
  [["rival-dhcp"], [/^dhcp warning: another DHCP server, at 192.0.2.254/]],
  [["nic-unconfigured"], [/^network failed: no interface of node0/]],
  [["no-gateway"], [/^network warning: 127.20.0.0\/24 has no gateway/]],
  [
    ["no-image", "subnet-full", "dhcp-off", "no-root-mounted"],
    [/^image failed: .*ubuntu@18.04/, /^network failed: .*no free address/, /^dhcp warning/, /^storage failed/],
  ],
])("finds %j", async (faults, expected) => {
  const { cloud, maas } = await startRig();
  maas.fault(...faults);
  expect(await findings(cloud)).toEqual(like(...expected));
});

test.each([
  [0, "first part"],
  [1, "second part"],
  [2, "third part"],
])("names the wrong part %i of a key with three requests, and quotes none", async (index, words) => {
  const { maas, open } = await startRig();
  const parts = maas.key().split(":");
  const said = await findings(open({}, parts.with(index, "wrong").join(":")));
  expect(said).toEqual(like(`^credential failed: .*${words}`));
  expect(maas.requests).toHaveLength(3);
  for (const part of parts) expect(said[0]).not.toContain(part);
});

test.each([
  ["No driver found for power type 'intel-rsd'", /no connected rack has a driver .*"intel-rsd".*restart the rack/],
  ["Power control software is missing from the rack controller 'rack1'.", /rack1.*install that package/],
  ["exit status 1", /exit status 1.*fix the machine's power settings/],
])("explains to a plain user a power query that ends in %j", async (words, expected) => {
  const { maas, open } = await startRig({ nodes: 1 });
  maas.intercept("query_power_state", new Reply(500, words));
  expect(await findings(open({}, maas.key("user1")))).toEqual(like(/^racks warning/, expected));
});

test("does not wait for a login at an endpoint that has failed", async () => {
  const { cloud, maas } = await startRig();
  maas.intercept("whoami", "hang");
  maas.intercept("GET version/", "lose-request", 2);
  expect(await findings(cloud)).toEqual(like(/^endpoint failed: no answer/));
});

test("reports a wrong address once, with the one that may be right", async () => {
  const { cloud, maas, open } = await startRig();
  expect(await findings(open({ endpoint: maas.url.replace("/MAAS", "/lab") }))).toEqual(
    like(/^endpoint failed: .*\/lab\/MAAS\/api\/2.0\/ is not MAAS's API.*404.*:5240\/MAAS/),
  );
  maas.intercept("GET version/", new Reply(200, "<html>MAAS</html>"), 2);
  expect(await findings(cloud)).toEqual(like(/^endpoint failed: .*is not MAAS's API/));
  maas.redirectTo = "https://127.0.0.1:5443";
  expect(await findings(cloud)).toEqual(like(/redirects to https:\/\/127.0.0.1:5443\/MAAS .*ca-certificates/));
  await maas.close();
  expect(await findings(cloud)).toEqual(like(/^endpoint failed: nothing listens.*:5443\/MAAS/));
});

test("trusts a MAAS with an authority of its own only when told to", async () => {
  const folder = mkdtempSync(join(tmpdir(), "grigri-maas-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { authority, server } = await createCertificates(join(folder, "tls"), "maas", localNames("maas"), Date.now());
  const { cloud, open } = await startRig({ tls: server });
  expect(await findings(cloud)).toEqual(like(/^tls failed: .*not trusted.*ca-certificates/));
  await expect(cloud.describe()).rejects.toMatchObject({ code: "unauthorized" });
  expect(await findings(open({ "ca-certificates": authority.cert }))).toEqual([]);
  expect(await open({ "ssl-hostname-verification": "false" }).describe()).toMatchObject({ machines: "named" });
});

test("only warns of what need not stop a bootstrap, or cannot be read", async () => {
  const { cloud, maas } = await startRig({ nodes: [{ trouble: "bmc-login" }, {}] });
  maas.site.clockAheadMs = -900_000;
  maas.site.racks[0].subnets = [];
  maas.intercept("GET boot-resources/", new Reply(500, "out of memory"));
  expect(await findings(cloud)).toEqual(
    like(
      /^clock warning/,
      /^image warning: cannot tell/,
      /^network warning: no rack has/,
      /^power warning: .*node1 can/,
    ),
  );
});

test("fails for a node that is named and in use", async () => {
  const { cloud, running } = await startRig();
  await running();
  expect(await findings(cloud, { ...wanted, placement: "node0" })).toEqual(like(/node0 is not Ready, but Deployed/));
});
