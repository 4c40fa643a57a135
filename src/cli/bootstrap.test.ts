/** What a user sees of a bootstrap that fails. The simulated MAAS stands for any cloud. */
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MaasSimulator } from "../../test/maas/simulator.ts";
import { cli } from "./run.fixture.ts";

async function rack() {
  const maas = await MaasSimulator.start({ stepMs: 1 });
  onTestFinished(() => maas.close());
  const { grigri, files } = await cli();
  const clouds = { rack: { type: "maas", endpoint: maas.url, config: { "settling-time": "1ms" } } };
  const credentials = { rack: { mine: { "auth-type": "oauth1", "maas-oauth": maas.key() } } };
  writeFileSync(join(files.folder, "clouds.yaml"), JSON.stringify({ clouds }));
  writeFileSync(join(files.folder, "credentials.yaml"), JSON.stringify({ credentials }));
  const folder = join(files.folder, "evidence");
  const evidence = () => (existsSync(folder) ? readdirSync(folder).map((file) => join(folder, file)) : []);
  return { maas, grigri, evidence, hasJournal: () => existsSync(join(files.folder, "hosted")) };
}

test("the pre-flight reports all its failures together, and changes nothing", async () => {
  const { maas, grigri, evidence, hasJournal } = await rack();
  expect(await grigri("doctor rack")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^credential +ok /m) });

  const wish = "--bootstrap-base ubuntu@20.04 --bootstrap-constraints mem=1T";
  const { code, stderr } = await grigri(`bootstrap rack ${wish}`);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/2 checks failed.*\n {2}image: .*\n {2}capacity: .*mem=/s)]);
  const doctor = await grigri(`doctor rack ${wish} --format json`);
  const failed = JSON.parse(doctor.stdout).checks.filter(({ result }) => result === "failed");
  expect([doctor.code, failed.map(({ name }) => name)]).toEqual([1, ["image", "capacity"]]);
  expect(maas.requests.filter(({ method }) => method !== "GET")).toEqual([]);
  expect([evidence(), hasJournal()]).toEqual([[], false]);
});

test("a failure's evidence is saved, and its diagnosis shown, before the node is given back", async () => {
  const { maas, grigri, evidence, hasJournal } = await rack();
  maas.fault("installer-fails");
  let savedFirst = "";
  maas.intercept("release", () => {
    savedFirst = readFileSync(evidence()[0], "utf8");
  });
  const { code, stderr } = await grigri("bootstrap rack --to node2 --debug");
  const story = [
    /\[\d+:\d\d\] Checking cloud/,
    /DEBUG POST \S+op=allocate: 200/,
    /\] +node2: .*Configuring storage/,
    /ERROR cannot make the controller's instance\n.*the installer failed.*\nhint: read the end of its installation log/,
    /the evidence of the failure is in/,
    /DEBUG POST \S+op=release/,
    /has left nothing behind/,
    /code is bootstrap-failed/,
  ];
  expect(stderr).toMatch(new RegExp(story.map(({ source }) => source).join("[^]*"), "s"));
  expect([code, stderr.match(/^ERROR/gm).length, maas.held(), hasJournal()]).toEqual([1, 1, [], false]);
  expect(savedFirst).toMatch(/== diagnosis\n.*the installer failed.*== progress.*curtin/s);
  expect(statSync(evidence()[0]).mode & 0o777).toBe(0o600);
});

test("--keep-broken keeps a stalled node, which was warned of first, until kill-controller", async () => {
  const { maas, grigri, hasJournal } = await rack();
  maas.fault("manual-power");
  const { stderr } = await grigri("bootstrap rack --keep-broken --config bootstrap-timeout=1");
  expect(stderr).toMatch(
    /WARNING instance node\d .* may be stalled.*by hand.*ERROR .* within 1s.*by hand.*is kept.*kill-controller rack/s,
  );
  expect(maas.held()).toHaveLength(1);
  expect(await grigri("kill-controller rack --no-prompt")).toMatchObject({ code: 0 });
  expect([maas.held(), hasJournal()]).toEqual([[], false]);
});

test("after --keep-broken, the same command gives the named node back before it asks for it again", async () => {
  const { maas, grigri } = await rack();
  maas.fault("installer-fails");
  const command = "bootstrap rack --to node1 --keep-broken";
  await grigri(command);
  maas.node("node1").releaseTrouble = "slow";
  maas.intercept("release", () => void setTimeout(() => delete maas.node("node1").releaseTrouble, 300));
  expect((await grigri(command)).stderr).toMatch(/Resuming.*ERROR .*the installer failed/s);
  expect([maas.held(), maas.node("node1").deployments]).toEqual([["node1"], 2]);
});

test("no key or user data that the cloud echoes is shown or saved", async () => {
  const { maas, grigri, evidence } = await rack();
  maas.intercept("deploy", "echo");
  const { stdout, stderr } = await grigri("bootstrap rack --to node0 --debug");
  expect(stderr).toContain("Failed to render preseed");
  const all = [stdout, stderr, readFileSync(evidence()[0], "utf8")].join("\n");
  const userData = maas.requests.find(({ op }) => op === "deploy").form.get("user_data");
  for (const secret of [...maas.key().split(":"), userData.slice(40, 80)]) expect(all).not.toContain(secret);
});

test.each([
  ["doctor rack --repair", 2, "--repair is for a controller"],
  ["doctor --base debian@12", 2, "--base needs a cloud"],
  ["bootstrap rack --to lxd:0", 1, 'cannot put the controller on "lxd:0"'],
  ["bootstrap local --to node0", 1, "--to does not apply to a local controller"],
  ["doctor rack --constraints arch=s390x", 1, "s390x"],
  ["doctor local", 0, "machines are plain processes"],
])("%s exits with %i", async (line, code, text) => {
  const { grigri } = await rack();
  vi.stubEnv("GRIGRI_LOCAL_ISOLATION", "processes");
  const result = await grigri(line);
  expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(text)]);
});
