import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ClientFiles } from "../client/files.ts";
import { standIn, temporaryFolder } from "../client/stand-in.fixture.ts";
import { openCloud } from "../clouds/registry.ts";
import { formatPlacesNote } from "../host/controller-folder.ts";
import { folderFor } from "./folder.ts";
import { killController } from "./kill-controller.ts";

vi.mock("../clouds/registry.ts", async (original) => ({ ...(await original()), openCloud: vi.fn() }));

const owner = { version: 1, controller: "0-1", model: "m" };
const placeOf = (name) => ({ name, type: "openstack", settings: { identity: name } });

/** A hosted controller on the cloud "home", whose note also names "away". Only the cloud `holder` has a volume. */
async function scene(holder) {
  const error = { code: "has-storage", message: "there is persistent storage" };
  const { record, received } = await standIn((_request, response) => response.end(JSON.stringify({ error })));
  const files = new ClientFiles(temporaryFolder());
  files.saveController("dev", { ...record, cloud: "home", type: "openstack" });
  const folder = folderFor(files, "dev", "hosted");
  mkdirSync(folder.root, { recursive: true });
  folder.saveManifest({ version: 1, uuid: "0-1", name: "dev", cloud: placeOf("home"), stage: "ready", notes: [] });
  const mark = { ...owner, machine: "0", attempt: "a", name: "box", role: "controller" };
  const note = formatPlacesNote(["home", "away"].map(placeOf));
  const instances = [{ id: "i", name: "box", mark, state: "running", addresses: [], note }];
  const volume = { id: "v", name: "vol", mark: { ...owner, storage: "data/0", name: "vol" } };
  const stop = vi.fn();
  vi.mocked(openCloud).mockImplementation(({ name }) => ({
    ...{ settleMs: 0, stop, describe: async () => ({ identity: name }), removeShared: async () => {} },
    list: async () => (name === "home" ? instances : []),
    volumes: { list: async () => (name === holder ? [volume] : []) },
  }));
  const reporter = { step() {}, progress() {}, warn: vi.fn() };
  const kill = (options) => killController({ files, name: "dev", reporter, ...options });
  return { kill, files, folder, instances, received, reporter, stop };
}

test("a controller's refusal over storage is not taken for silence", async () => {
  const { kill, folder, received, reporter, stop } = await scene();
  await expect(kill()).rejects.toMatchObject({ code: "has-storage" });
  expect([folder.manifest().stage, stop.mock.calls, reporter.warn.mock.calls]).toEqual(["ready", [], []]);
  await kill({ storage: "release" }).catch(() => {});
  expect(JSON.parse(received[1].body)).toMatchObject({ storage: "release" });
});

test.each(["home", "away"])("without the controller, a volume on %s is found before anything stops", async (holder) => {
  const { kill, folder, stop } = await scene(holder);
  await expect(kill({ timeoutMs: 0 })).rejects.toMatchObject({
    code: "has-storage",
    problems: [{ message: `storage data/0, in volume vol on cloud "${holder}"` }],
  });
  expect([folder.manifest().stage, stop.mock.calls]).toEqual(["ready", []]);
});

test("without the controller, the report warns of what trusted charms may have made", async () => {
  const { kill, files, instances } = await scene();
  instances.pop();
  writeFileSync(
    join(files.folder, "credentials.yaml"),
    "credentials:\n  home:\n    me: {auth-type: userpass, username: u, password: p, tenant-name: t}\n",
  );
  const { notes } = await kill({ timeoutMs: 0 });
  expect(notes).toEqual([expect.stringMatching(/trusted with the credential of cloud "home" may have made/)]);
});
