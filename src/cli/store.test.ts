import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { StandInStore } from "../../test/charmhub/stand-in.ts";
import { folderOf } from "../../test/support/charm-fixtures.ts";
import { temporaryFolder } from "../client/stand-in.fixture.ts";
import { cli } from "./run.fixture.ts";

const files = {
  "metadata.yaml": `name: db
summary: "A \\e[2Jdatabase"
provides: {sql: {interface: pgsql}}
resources: {seed: {type: file, filename: seed.sql}}`,
  "config.yaml": "options: {port: {type: int, default: 5432, description: Where it listens}}",
};

async function scene(target = {}) {
  const hub = await StandInStore.start();
  onTestFinished(() => hub.close());
  const db = { name: "db", files, architectures: ["amd64"], categories: ["databases"] };
  await hub.publish({ ...db, bases: ["ubuntu@24.04", "ubuntu@22.04"], resources: { seed: "one" } });
  await hub.publish({ ...db, channels: ["14/beta"], resources: { seed: "two" } });
  await hub.publish({ ...db, architectures: ["arm64"] });
  await hub.publish({ name: "stack", files: { "bundle.yaml": "applications: {db: {charm: db}}" }, publisher: "Ann" });
  const answers = {
    "model-config": { "charmhub-url": { value: hub.url, source: "model" } },
    "deploy-target": { cloud: "lab", bases: null, architecture: "amd64", ...target },
    "deployed-charms": { target: { cloud: "lab", bases: null, architecture: "amd64" } },
  };
  const { grigri, sent } = await cli(answers);
  const browse = (line) => grigri(`${line} --charmhub-url ${hub.url}`);
  return { hub, grigri, sent, browse };
}

test.each([
  { line: "db", origin: { revision: 1, channel: "latest/stable", base: "ubuntu@24.04" }, seed: 1 },
  { line: "ch:db --channel 14/edge", origin: { revision: 2, channel: "14/edge" }, seed: 2 },
  { line: "db --channel 14/beta --revision 1", origin: { revision: 1, channel: "14/beta" }, seed: 2 },
  { line: "db --series jammy --resource seed=2", origin: { base: "ubuntu@22.04" }, base: "ubuntu@22.04", seed: 2 },
  { line: "cs:jammy/db-99", origin: { revision: 1 }, base: "ubuntu@22.04", seed: 1 },
  { line: "db --resource seed=package.json", origin: { revision: 1 }, seed: null },
  { line: "db", target: { modelDefault: "ubuntu@22.04" }, origin: { base: "ubuntu@22.04" }, seed: 1 },
  { line: "db --to 0", target: { base: "ubuntu@24.04", architecture: "arm64" }, origin: { revision: 3 } },
  { line: "db --force", target: { bases: ["debian@12"] }, origin: { base: "ubuntu@24.04" }, seed: 1 },
])("deploy $line, for $target", async ({ line, target, origin, base, seed }) => {
  const { grigri, sent } = await scene(target);
  expect(await grigri(`deploy ${line}`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Downloading "db"'),
  });
  const [params] = sent("deploy");
  expect(params.origin).toMatchObject(origin);
  expect([params.base, params.resources.seed?.revision]).toEqual([base, seed]);
});

test.each([
  { line: "db --revision 1", told: "add --channel latest/stable" },
  { line: "db-1", told: "write db --revision 1" },
  { line: "db --base ubuntu@20.04", told: "stable: ubuntu@22.04 (amd64), ubuntu@24.04 (amd64), ubuntu@24.04 (arm64)" },
  { line: "db", target: { bases: ["debian@12"] }, told: 'but cloud "lab" has only debian@12' },
  { line: "db --channel stable --revision 3", told: "is built for arm64" },
  { line: "db --overlay x.yaml", told: "--overlay is for bundles" },
  { line: "db --base ubuntu@22.04 --series jammy", told: "cannot be combined" },
  { line: "ch:focal/db --base ubuntu@22.04", told: "is for ubuntu@20.04, not ubuntu@22.04" },
  { line: "stack --resource a=1", told: "a bundle does not take --resource" },
  { line: "stack --channel stable --revision 1", told: "cannot be combined" },
  { line: "./examples/web --channel edge", told: "--channel is for names in the store" },
  { line: "./examples/web --resource a=1", told: "is not from the store" },
  { line: "examples", told: "write ./examples for the local one" },
  { line: "examples/web", told: "does not start with ./ or /\nhint: write ./examples/web\n" },
])("deploy $line is refused before any download", async ({ line, target, told }) => {
  const { hub, grigri, sent } = await scene(target);
  expect((await grigri(`deploy ${line}`)).stderr).toContain(told);
  expect([hub.count("download"), sent("deploy")]).toEqual([0, []]);
});

test("a dry run downloads no resource", async () => {
  const { hub, grigri, sent } = await scene();
  expect(await grigri("deploy db --dry-run")).toMatchObject({ code: 0, stdout: "changed\n" });
  expect(sent("deploy")).toMatchObject([{ dryRun: true, resources: { seed: { revision: 1, size: 3 } } }]);
  expect(hub.count("download")).toBe(1);
});

test("info lists each channel, and what an empty one follows", async () => {
  const { browse } = await scene();
  const { stdout } = await browse("info db --config");
  expect(stdout).not.toContain("\x1b");
  expect(stdout.slice(stdout.indexOf("tags:")).replaceAll(/\d+B/g, "999B")).toMatchInlineSnapshot(`
    "tags: databases
    subordinate: false
    relations:
      provides:
        sql: pgsql
    channels: |
      latest/stable:     3   2025-03-04  (3)  999B  arm64  ubuntu@24.04
                         1   2025-03-04  (1)  999B  amd64  ubuntu@24.04, ubuntu@22.04
      latest/candidate:  ^
      latest/beta:       ^
      latest/edge:       ^
      14/stable:         --
      14/candidate:      --
      14/beta:           2   2025-03-04  (2)  999B  amd64  ubuntu@24.04
      14/edge:           ^
    config:
      settings:
        port:
          type: int
          default: 5432
          description: Where it listens
    "
  `);
});

test("info narrows its releases, in Juju's JSON", async () => {
  const { browse } = await scene();
  const info = JSON.parse((await browse("info db --series jammy --format json")).stdout);
  expect(info).toMatchObject({
    tracks: ["latest"],
    channels: { latest: { stable: [{ revision: 1, architectures: ["amd64"] }] } },
    charm: { config: { Options: { port: { Type: "int", Default: 5432 } } }, relations: { provides: { sql: "pgsql" } } },
  });
  expect(JSON.parse((await browse("info db --arch arm64 --format json")).stdout).channels.latest.stable).toMatchObject([
    { revision: 3 },
  ]);
  expect((await browse("info stack --format yaml")).stdout).toContain("bundle:\n  charms:\n");
  expect((await browse("info db --track 9")).stderr).toContain('no release of "db" matches');
  expect((await browse("info db --channel 9/edge")).stderr).toContain('"db" has no release in channel 9/edge');
  expect((await browse("info db --channel 14/edge")).stderr).toBe("");
  expect((await browse("info dbb")).stderr).toContain('no charm or bundle "dbb"');
});

test("find shows the columns that are asked for", async () => {
  const { hub, grigri, browse } = await scene();
  expect((await browse("find")).stdout).toMatchInlineSnapshot(`
    "Name   Bundle  Version  Publisher          Summary
    db     -       3        Stand-in Charmers  A database
    stack  Y       1        Ann
    "
  `);
  expect((await browse("find --publisher Ann --columns n")).stdout).toBe("Name\nstack\n");
  expect(await browse("find db --type bundle")).toEqual({ code: 0, stdout: "", stderr: "No matching bundles.\n" });
  expect((await browse("find --columns nx")).code).toBe(2);
  vi.stubEnv("CHARMHUB_URL", hub.url);
  expect(JSON.parse((await grigri("find --category databases --format json")).stdout)).toMatchObject([
    { name: "db", type: "charm", os: ["ubuntu"] },
  ]);
});

test("download saves a charm with its resources, and says how to deploy them", async () => {
  const { browse, grigri, sent } = await scene();
  const folder = folderOf();
  const before = process.cwd();
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  const { stderr } = await browse("download db --channel 14/beta --resources");
  await browse("download stack --no-progress");
  expect(readdirSync(folder)).toEqual(["db_r2.charm", "resource_seed_r2_seed.sql", "stack_r1.bundle"]);
  expect(readFileSync(join(folder, "resource_seed_r2_seed.sql"), "utf8")).toBe("two");
  expect((await grigri(stderr.trim().split("grigri ").at(-1))).code).toBe(0);
  expect(sent("deploy")).toMatchObject([{ resources: { seed: { size: 3 } } }]);
});

test.each([
  { path: "absent/db.charm", told: "cannot write absent/db.charm: there is no folder absent" },
  { path: "package.json/db.charm", told: "there is no folder package.json" },
  { path: "examples", told: "cannot write examples: it is a folder" },
])("download to $path is refused before the store is asked", async ({ path, told }) => {
  const { hub, browse } = await scene();
  expect(await browse(`download db --filepath ${path}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(told),
  });
  expect(hub.requests).toEqual([]);
});

test("download takes a revision's resources from a channel", async () => {
  const { browse } = await scene();
  const line = `download db --revision 1 --resources --filepath ${temporaryFolder()}/db.charm`;
  expect((await browse(`${line} --channel 14/beta`)).stderr).toContain("resource_seed_r2_seed.sql");
  expect((await browse(`${line} --channel 14/stable`)).stderr).toContain("WARNING channel 14/stable has no resources");
});

test("charm-resources lists those of a channel", async () => {
  const { grigri } = await scene();
  expect((await grigri("charm-resources db")).stdout).toBe("Resource  Revision\nseed      1\n");
  expect(JSON.parse((await grigri("charm-resources db --channel 14/beta --format json")).stdout)).toEqual([
    {
      name: "seed",
      type: "file",
      path: "seed.sql",
      revision: 2,
      size: 3,
      origin: "store",
      fingerprint: expect.stringMatching(/^\w{96}$/),
    },
  ]);
  expect((await grigri("charm-resources stack")).stderr).toBe("No resources to display.\n");
});

test("diff-bundle takes the store's bundle for the base and architecture that it is given", async () => {
  const { hub, grigri, sent } = await scene();
  const files = { "bundle.yaml": "applications: {old: {charm: db}}" };
  await hub.publish({ name: "duo", files, bases: ["ubuntu@22.04"] });
  await hub.publish({
    name: "duo",
    files: { "bundle.yaml": "applications: {next: {charm: db}}" },
    bases: ["ubuntu@24.04"],
  });
  expect((await grigri("diff-bundle duo --series jammy --arch arm64")).code).toBe(0);
  expect(sent("deploy-target")).toMatchObject([{ constraints: "arch=arm64" }]);
  expect(sent("diff-bundle")).toMatchObject([{ bundle: { applications: [{ name: "old" }] } }]);
  expect((await grigri("diff-bundle ./b.yaml --arch arm64")).stderr).toContain("--arch is for names in the store");
});
