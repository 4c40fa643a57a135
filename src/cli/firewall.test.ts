import { expect, test } from "vitest";
import { standIn } from "../client/stand-in.fixture.ts";
import { cli } from "./run.fixture.ts";

const at = (seconds) => Date.UTC(2026, 2, 2, 9, 14, seconds);

test.each([
  ["expose web", { endpoints: [], cidrs: [] }],
  [
    "expose web --endpoints a,b --to-cidrs 192.0.2.0/24,::/0",
    { endpoints: ["a", "b"], cidrs: ["192.0.2.0/24", "::/0"] },
  ],
  ["unexpose web --endpoints a", { endpoints: ["a"] }],
  ["trust web", { trusted: true }],
  ["trust web --remove", { trusted: false }],
  ["trust web --scope cluster", { trusted: true }],
])("%s", async (line, params) => {
  const { grigri, sent } = await cli();
  await grigri(line);
  expect(sent(line.split(" ")[0])).toEqual([{ model: "admin/shop", application: "web", ...params }]);
});

test("what cannot be honoured is refused, and nothing is exposed", async () => {
  const { grigri, received } = await cli();
  for (const [line, message] of [
    ["expose web --to-spaces a", "--to-spaces is not supported"],
    ["expose web --to-cidrs=", "its value is empty"],
    ["doctor --watch", "--watch needs --repair"],
    ["doctor --repair --watch --interval 10ms", "1s or more"],
    ["doctor --repair --format json", "neither --format nor --output"],
  ])
    expect(await grigri(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(received).toEqual([]);
});

test("config shows the trust", async () => {
  const { grigri } = await cli({ config: { application: "web", charm: "web", trusted: true, settings: {} } });
  const document = JSON.parse((await grigri("config web --format json")).stdout);
  expect(document["application-config"].trust).toMatchObject({ value: true, source: "user" });
  expect((await grigri("config web trust")).stdout).toBe("true\n");
});

test("firewall sets wanted against actual", async () => {
  const rules = ["ok", "missing", "unwanted", "foreign"].map((state, port) => ({ rule: `tcp ${port}`, state }));
  const firewall = {
    ...{ mode: "instance", checkedAt: at(5), ports: [{ machine: "0", missing: ["baseline"], foreign: ["x\x1b[2J"] }] },
    groups: [
      { purpose: "baseline", name: "base-1", id: "g", rules },
      { purpose: "app-web", name: null, id: null, waiting: "over quota", rules: [] },
    ],
  };
  const { grigri } = await cli({ firewall });
  expect((await grigri("firewall --utc")).stdout).toBe(`\
Mode      Checked
instance  2026-03-02 09:14:05Z

Group     Name    ID  Message
baseline  base-1  g
app-web   -       -   over quota

Group     Rule   Wanted  Actual   Notes
baseline  tcp 0  yes     present
baseline  tcp 1  yes     missing
baseline  tcp 2  no      present  about to be removed
baseline  tcp 3  no      present  added by someone else, and left alone

Machine  Group     Wanted  Actual   Notes
0        baseline  yes     missing
0        x         no      present  added by someone else, and left alone
`);
  expect(JSON.parse((await grigri("firewall --format json")).stdout)).toEqual(firewall);
});

test("the history is one timeline, which no name can add a line to", async () => {
  const hooks = [{ unit: "lb/0", hook: "stop\nforged", since: at(11) }];
  const repair = { id: 2, since: at(20), loss: "1 rule vanished", missing: ["tcp 80"], lastSeen: at(5), outcome: null };
  const history = {
    changes: [
      { id: 1, since: at(0), change: "add tcp 80", reason: "it is exposed", requestId: "req-1" },
      { id: 3, since: at(20), change: "add tcp 80", reason: "it is being repaired", requestId: null },
    ],
    repairs: [{ ...repair, suspects: [{ model: "shop", application: "lb", hooks }] }],
  };
  const { grigri } = await cli({ "firewall-history": history });
  expect((await grigri("firewall --history --utc")).stdout).toBe(`\
2026-03-02 09:14:00Z  change  add tcp 80
    reason: it is exposed
    request: req-1
2026-03-02 09:14:20Z  REPAIR  1 rule vanished
    missing: tcp 80
    last seen 2026-03-02 09:14:05Z; grigri did not remove it
    suspect: "lb" in model "shop" holds the cloud's credential, and ran these hooks in between
      2026-03-02 09:14:11Z  lb/0  stop forged
    the repair is under way
2026-03-02 09:14:20Z  change  add tcp 80
    reason: it is being repaired
    request: unknown, as the cloud's answer never came
`);
});

test("a command that cannot reach a hosted controller says that it looks at the cloud, and what came of it", async () => {
  const { grigri, files } = await cli();
  files.saveController("dev", {
    ...files.controller("dev"),
    cloud: "stack",
    type: "openstack",
    caCert: (await standIn(() => {})).record.caCert,
  });
  const { code, stderr } = await grigri("status");
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /^Cannot reach controller "dev"; looking at cloud "stack".*ERROR cannot reach.*could not be asked why: cloud "stack" not found/s,
  );
});
