import { expect, test } from "vitest";
import { eventLines } from "../client/stand-in.fixture.ts";
import { showSize } from "./render/storage.ts";
import { cli, shop } from "./run.fixture.ts";

const since = "23 Mar 2024 12:36:37Z";
const attachments = { units: { "web/0": { machine: "3", location: "/srv", life: "alive" } } };
const data = { life: "alive", status: { current: "attached", since }, persistent: true, attachments };
const disk = { life: "alive", status: { current: "error", message: "no\x1b[2J\nroom", since }, persistent: true };
const dataBacking = { ...data, "provider-id": "v-1", storage: "data/0", pool: "cinder", size: 10_240 };
const storage = {
  storage: { "data/0": { kind: "filesystem", ...data }, "disk/1": { kind: "block", ...disk } },
  filesystems: { 0: dataBacking },
  volumes: { 0: dataBacking, 1: { ...disk, storage: "disk/1", pool: "fast", size: 1536 } },
};

test.each([
  ["add-storage web/0 data logs=loop,2", { unit: "web/0", storage: { data: "", logs: "loop,2" } }],
  ["attach-storage web/0 data/0 data/1", { unit: "web/0", ids: ["data/0", "data/1"] }],
  ["detach-storage data/0 --force", { ids: ["data/0"], force: true }],
  ["remove-storage data/0", { ids: ["data/0"], force: false, destroy: true }],
  ["remove-storage data/0 --force --no-destroy", { force: true, destroy: false }],
  ["import-filesystem cinder v-1 data", { pool: "cinder", source: "v-1", store: "data" }],
  ["create-storage-pool fast cinder a=b=c", { name: "fast", provider: "cinder", attributes: { a: "b=c" } }],
  ["update-storage-pool fast a=d", { name: "fast", attributes: { a: "d" } }],
  ["remove-storage-pool fast", { name: "fast" }],
  ["add-unit web --attach-storage data/0,data/1", { attachStorage: ["data/0", "data/1"] }],
  ["remove-unit web/0", { destroyStorage: false }],
  ["remove-unit web/0 --destroy-storage", { destroyStorage: true }],
  ["remove-application web --destroy-storage", { destroyStorage: true }],
])("%s", async (line, params) => {
  const { grigri, sent } = await cli();
  expect((await grigri(line)).code).toBe(0);
  expect(sent(line.split(" ")[0])).toMatchObject([params]);
});

test("a wrong command line sends nothing", async () => {
  const { grigri, received } = await cli();
  for (const [line, message] of [
    ["add-storage web/0 data data=1G", '"data" is given more than once'],
    ["add-storage web/0 data=", "expected STORE[=DIRECTIVE]"],
    ["create-storage-pool fast cinder ssd", "expected KEY=VALUE"],
    ["storage --volume --filesystem", "cannot be combined"],
    ["storage 3", "needs --filesystem or --volume"],
    ["bootstrap local --storage-pool name=a", "--storage-pool is not supported"],
    ["destroy-model shop --destroy-storage --release-storage", "cannot be combined"],
    ["kill-controller dev --destroy-storage --release-storage", "cannot be combined"],
  ])
    expect(await grigri(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(received).toEqual([]);
});

test("storage has Juju's tables and documents", async () => {
  const { grigri } = await cli({ storage });
  const out = async (line) => (await grigri(line)).stdout;
  expect(await out("list-storage")).toBe(`\
Unit   Storage ID  Type        Pool    Size     Status    Message
       disk/1      block       fast    1.5 GiB  error     no room
web/0  data/0      filesystem  cinder  10 GiB   attached
`);
  expect(await out("storage --filesystem")).toBe(`\
Machine  Unit   Storage ID  ID  Volume  Provider ID  Mountpoint  Size    State     Message
3        web/0  data/0      0   0       v-1          /srv        10 GiB  attached
`);
  expect(await out("storage --volume")).toMatch(/Volume ID.*\n +disk\/1 +1 .*\n3 +web\/0 +data\/0 +0 +v-1/);
  const { volumes, ...rest } = JSON.parse(await out("storage --volume 3 --format json"));
  expect([Object.keys(volumes), rest]).toEqual([["0"], {}]);
  expect(await out("storage --volume 4 --format json")).toBe("{}\n");
  expect(JSON.parse(await out("show-storage data/0 --format json --utc"))["data/0"]).toMatchObject({
    kind: "filesystem",
    status: { since: "2024-03-23 12:36:37Z" },
  });
});

test("sizes are rounded as Juju's are", () => {
  expect([0, 1, 1023, 1024, 10_230, 2 ** 20].map(showSize)).toEqual([
    "",
    "1.0 MiB",
    "1023 MiB",
    "1.0 GiB",
    "10 GiB",
    "1.0 TiB",
  ]);
});

test("pools are sorted and filtered", async () => {
  const pools = [
    { name: "loop", provider: "loop", attributes: {} },
    { name: "fast", provider: "cinder", attributes: { "volume-type": "ssd" } },
  ];
  const { grigri } = await cli({ "storage-pools": pools });
  expect((await grigri("storage-pools")).stdout).toBe(
    "Name  Provider  Attributes\nfast  cinder    volume-type=ssd\nloop  loop\n",
  );
  expect((await grigri("storage-pools --provider cinder --format json")).stdout).toBe(
    '{"fast":{"provider":"cinder","attrs":{"volume-type":"ssd"}}}\n',
  );
});

test("status adds storage when asked, and the model's warnings always", async () => {
  const model = {
    name: "shop",
    cloud: "stack",
    "model-status": { current: "available" },
    warnings: ["2 rules\x1b[2J\nvanished"],
  };
  const status = { model, machines: {}, applications: {}, storage, controller: { timestamp: "12:36:37Z" } };
  const { grigri } = await cli({ status: { status, relations: [] } });
  expect((await grigri("status")).stdout).toMatch(/^Model.*\n.*\n\nWARNING 2 rules vanished\n$/);
  expect((await grigri("status --storage")).stdout).toMatch(
    /\nStorage Unit .*\n.*\nweb\/0 +data\/0 +filesystem +cinder +\/srv /,
  );
});

const holding = { ...shop, persistentStorage: ["data/0"] };

test.each(["destroy-model shop", "destroy-controller dev --destroy-all-models", "kill-controller dev"])(
  "%s refuses before the prompt without a word on storage, and lists what each word does",
  async (line) => {
    const { grigri, received } = await cli({ "show-model": holding, models: [holding] });
    const refusal = await grigri(line);
    expect(refusal.code).toBe(1);
    expect(refusal.stderr).toMatch(
      /^ERROR there is persistent storage.*\n {2}model "shop": data\/0\nhint: add --destroy/,
    );
    expect((await grigri(`${line} --destroy-storage`, "no\n")).stderr).toContain(
      "storage data/0 (its volume is deleted",
    );
    expect((await grigri(`${line} --release-storage --dry-run`)).stdout).toContain("storage data/0 (its volume stays");
    expect(received.filter(({ name }) => name.startsWith("destroy"))).toEqual([]);
  },
);

test("destroy-model passes the word on", async () => {
  const done = eventLines({ done: true, notes: [], abandoned: [], unmet: [], total: 0 });
  const { grigri, sent } = await cli({ "show-model": holding, "watch-removal": done });
  await grigri("destroy-model shop --release-storage", "shop\n");
  expect(sent("destroy-model")).toMatchObject([{ storage: "release" }]);
});
