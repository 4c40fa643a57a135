/** The real client's bundle code on a simulated site, whose time moves only during a call, so the client may use real files. */
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { applyBundle, planBundle, prepareBundle } from "../../src/client/bundles.ts";
import { type Store, storeAt } from "../../src/client/charmhub/store.ts";
import { exportBundle } from "../../src/client/export-bundle.ts";
import { readArchive } from "../../src/host/charm-archive.ts";
import { StandInStore } from "../charmhub/stand-in.ts";
import { folderOf } from "../support/charm-fixtures.ts";
import { Checker } from "./checker.ts";
import { Site } from "./site.ts";
import { User } from "./user.ts";

const space = (name, cidr) => ({ id: name, name, subnets: [{ id: "1", cidr, vlan: 0 }] });
export const withSpaces = {
  spaces: [space("public", "10.0.0.0/16"), space("storage", "10.1.0.0/16")],
  constraints: ["mem", "spaces"],
};

const charmFiles = {
  "app/dispatch": "#!/bin/sh\n",
  "app/metadata.yaml": `name: app
provides: { out: pipe }
requires: { in: pipe }
peers: { ring: ring }
resources: { seed: { type: file, filename: seed } }
storage: { data: { type: filesystem, multiple: { range: 0-3 } } }`,
  "app/config.yaml": `options:
  motd: { type: string, default: hello }
  port: { type: int, default: 80 }
  ratio: { type: float }
  debug: { type: boolean, default: false }`,
  "sub/dispatch": "#!/bin/sh\n",
  "sub/metadata.yaml": "name: sub\nsubordinate: true\nrequires: { host: { interface: juju-info, scope: container } }",
};

/** Each change of a plan on one line, with its settings. */
export function summary({ changes }) {
  const signs = { add: "+", change: "~", remove: "-" };
  return changes.map(({ action, kind, name, settings }) => {
    const shown = settings.filter(({ field }) => action !== "add" || !["charm", "base"].includes(field));
    const values = shown.map(({ field, key, to }) => ` ${field}${key ? `.${key}` : ""}=${to}`);
    return `${signs[action]}${kind} ${name}${values.join("")}`;
  });
}

/** The charms `./app` and `./sub` lie beside each bundle that is given as text. */
export async function openDesk(traits = {}) {
  const site = new Site(0, true);
  onTestFinished(() => site.close());
  const { scheduler, cloud } = site;
  const checker = new Checker(site);
  checker.condemned.add("*");
  checker.ending = true;
  Object.assign(cloud, { cores: 100, freeMemory: 100_000, traits });
  site.script = async () => {};
  await scheduler.run(site.bootstrap());
  await scheduler.run(new User(site, checker).insist(() => site.call("add-model", { name: "m" })));

  const overWire = (value) => JSON.parse(JSON.stringify(value));
  const uploads = [];
  const connection = {
    call: async (name, params) => overWire(await scheduler.run(site.call(name, overWire({ model: "m", ...params })))),
    async uploadCharm(archive, sha256) {
      uploads.push(sha256);
      site.charms.set(sha256, (await readArchive(archive, sha256)).definition);
    },
    async uploadResource(path, sha256) {
      uploads.push(sha256);
      site.resources.set(sha256, statSync(path).size);
    },
  };
  const folder = folderOf(charmFiles);
  const write = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  let store: Store;
  const prepare = (bundle, request = {}) =>
    prepareBundle(connection, bundle.startsWith("/") ? bundle : write("bundle.yaml", bundle), {
      model: "m",
      openStore: async () => store,
      ...request,
    });
  const settle = async (model = "m") =>
    expect(await scheduler.run(site.watch("wait", { model }, 1_200_000))).toMatchObject({ state: "settled" });

  return {
    ...{ site, connection, uploads, folder, write, prepare, settle, call: connection.call },
    model: (name = "m") => site.running.controller.engine.state.world.models().find(({ row }) => row.name === name),
    plan: async (bundle, request) => planBundle(connection, await prepare(bundle, request)),
    export: (params) => exportBundle(connection, { model: "m", ...params }),
    /** Applies the bundle under its plan's id, requires that nothing is then left to do, and gives the plan. */
    async apply(bundle, request = {}) {
      const prepared = await prepare(bundle, request);
      const plan = await planBundle(connection, prepared);
      await applyBundle(connection, prepared, plan.id);
      const again = async () => summary(await planBundle(connection, prepared));
      expect(await again(), "the plan at once").toEqual([]);
      await settle(request.model);
      expect(await again(), "the plan once settled").toEqual([]);
      return plan;
    },
    async openHub() {
      const hub = await StandInStore.start();
      onTestFinished(() => hub.close());
      store = storeAt(hub.url, { cache: folderOf() });
      return hub;
    },
  };
}

/** Each unit's machine, and for a subordinate, its principal in place of its own number. */
export function topology({ units }) {
  const nameOf = ({ name, application, principal }) => (principal ? `${application} of ${principal}` : name);
  return Object.fromEntries(units.all().map((unit) => [nameOf(unit), unit.machine]));
}
