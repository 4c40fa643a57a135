import { afterAll, beforeAll, expect, test } from "vitest";
import { charmhubLimits } from "../../src/protocol/charmhub.ts";
import { StandInStore } from "../charmhub/stand-in.ts";
import { JujuWire } from "./harness/juju-wire.ts";
import { describeLocal } from "./harness/suite.ts";

const files = (name: string) => ({
  "metadata.yaml": `name: ${name}\nresources: {words: {type: file, filename: words.txt}}\n`,
  dispatch: { text: '#!/bin/sh\nstatus-set active "$(cat "$(resource-get words)")"\n', mode: 0o100755 },
});

describeLocal("the store, through Juju's wire API", { isolation: "processes" }, (suite) => {
  let hub: StandInStore;
  beforeAll(async () => {
    hub = await StandInStore.start();
  });
  afterAll(() => hub.close());

  async function scene(name: string, config = [`charmhub-url=${hub.url}`]) {
    const publish = (words, more = {}) => hub.publish({ name, files: files(name), resources: { words }, ...more });
    await publish(`${name} one`);
    const model = await suite.addModel(...config);
    const wire = new JujuWire(suite.sandbox);
    const controller = await wire.loggedIn();
    const listed = await controller.call("ModelManager.ListModels", { tag: "user-admin" });
    const { uuid } = listed["user-models"].find((each) => each.model.name === model.name).model;
    const frames = await wire.loggedIn(uuid);
    const deploy = async (more = {}, by = frames) => {
      const ConfigYAML = `${more.ApplicationName ?? name}: {allow-unisolated: true}`;
      const Args = [{ CharmName: name, ConfigYAML, force: true, ...more }];
      const [result] = (await by.call("Application.DeployFromRepository", { Args })).Results;
      if (result.Errors.length > 0) throw new Error(result.Errors[0].message);
      return result;
    };
    const resolve = async (reference, origin = {}, by = frames) =>
      (await by.call("Charms.ResolveCharms", { resolve: [{ reference, "charm-origin": origin }] })).Results[0];
    return { model, wire, controller, uuid, frames, publish, deploy, resolve };
  }

  test("deploys a charm with its resource after a corrupt download, and refreshes it along its channel", async () => {
    const { model, frames, publish, deploy, resolve } = await scene("greeter");
    const said = async () => {
      await model.wait("--status", "active");
      const { "charm-rev": revision, "charm-channel": channel, units } = (await model.status()).applications.greeter;
      return [revision, channel, units["greeter/0"]["workload-status"].message];
    };
    hub.inject("download", "corrupt");
    expect((await deploy()).Info).toMatchObject({ name: "greeter", revision: 1, channel: "latest/stable" });
    expect(await said()).toEqual([1, "latest/stable", "greeter one"]);
    const downloads = hub.count("download");
    await deploy({ ApplicationName: "again", "num-units": 0 });
    expect(hub.count("download")).toBe(downloads);

    await publish("two");
    const current = await frames.call("Application.GetCharmURLOrigin", { application: "greeter" });
    const { url, "charm-origin": origin } = await resolve(current.url, current["charm-origin"]);
    expect(url).toBe(current.url.replace(/1$/, "2"));
    await frames.call("Charms.AddCharm", { url, "charm-origin": origin });
    expect((await frames.call("Charms.CharmInfo", { url })).meta.resources).toHaveProperty("words");
    const refresh = (more) =>
      frames.call("Application.SetCharm", {
        application: "greeter",
        "charm-url": url,
        "charm-origin": origin,
        ...more,
      });
    await refresh({});
    expect(await said()).toEqual([2, "latest/stable", "two"]);

    const pending = async (more) => {
      const resources = [{ name: "words", origin: "store", ...more }];
      const reply = await frames.call("Resources.AddPendingResources", { resources });
      return { "resource-ids": { words: reply["pending-ids"][0] } };
    };
    await expect(refresh(await pending({ path: "./mine" }))).rejects.toThrow("attach it after the refresh");
    await refresh(await pending({ revision: 1 }));
    await refresh({});
    expect(await said()).toEqual([2, "latest/stable", "greeter one"]);
  });

  test("finds the revision for a base that is named late, unless the user chose one", async () => {
    const { frames, publish, resolve } = await scene("late");
    await publish("two", { bases: ["ubuntu@22.04"] });
    const add = async ({ url, "charm-origin": origin }) => {
      const base = { name: "ubuntu", channel: "22.04" };
      return (await frames.call("Charms.AddCharm", { url, "charm-origin": { ...origin, base } }))["charm-origin"];
    };
    const noble = await resolve("ch:late", { base: { name: "ubuntu", channel: "24.04" } });
    expect(noble["supported-series"]).toEqual(["noble"]);
    expect(await add(noble)).toMatchObject({ revision: 2 });
    expect(await add(await resolve("ch:late", { revision: 1 }))).toMatchObject({ revision: 1 });
  });

  test("deploys on the base that it gave back, whose channel names a risk", async () => {
    const { deploy, frames, resolve } = await scene("plain");
    const { url, "charm-origin": origin } = await resolve("ch:plain");
    const { base } = (await frames.call("Charms.AddCharm", { url, "charm-origin": origin }))["charm-origin"];
    expect(base).toEqual({ name: "ubuntu", channel: "24.04/stable" });
    expect((await deploy({ base, "num-units": 0 })).Info).toMatchObject({ revision: 1, base });
  });

  test("refuses what is absent, unsound, too large or not allowed, and changes nothing", async () => {
    const { model, wire, controller, uuid, deploy, resolve } = await scene("shy");
    await hub.publish({ name: "stack", files: { "bundle.yaml": "applications: {a: {charm: shy}}" } });
    await hub.publish({ name: "junk", archive: Buffer.from("not a zip") });
    await hub.publish({ name: "huge" });
    hub.packages.get("huge").revisions[0].download.size = 2 ** 30;
    await expect(resolve("stack")).rejects.toThrow("grigri deploy");
    for (const [given, words] of [
      [{ CharmName: "absent", ApplicationName: "a" }, 'no charm or bundle "absent"'],
      [{ CharmName: "../shy" }, "is not the name of a charm"],
      [{ CharmName: "stack", ApplicationName: "a" }, "is a bundle"],
      [{ CharmName: "junk", ApplicationName: "a" }, /zip|archive/],
      [{ CharmName: "huge", ApplicationName: "a" }, "over 512 MiB"],
      [{ channel: "9/edge" }, "no release in channel 9/edge"],
      [{ resources: { words: 9 } }, "no revision 9"],
      [{ resources: { other: "./file" } }, 'no resource "other"'],
    ])
      await expect(deploy(given)).rejects.toThrow(words);
    expect((await deploy({ DryRun: true }))["grigri-changes"][0]).toMatch(/^Will deploy/);

    const user = { username: "reader", password: "a long password" };
    await controller.call("UserManager.AddUser", { users: [user] });
    await suite.sandbox.run("grant", "reader", "read", model.name);
    const [reader, asked] = [await wire.loggedIn(uuid, user), hub.requests.length];
    await expect(deploy({}, reader)).rejects.toThrow("permission denied");
    await expect(resolve("shy", {}, reader)).rejects.toThrow("permission denied");
    expect(hub.requests.length).toBe(asked);
    expect((await model.status()).applications).toEqual({});

    const many = Array.from({ length: 3 * charmhubLimits.atOnce }, () => resolve("shy"));
    expect(new Set((await Promise.all(many)).map(({ url }) => url)).size).toBe(1);
  });

  test("a local controller takes CHARMHUB_URL from what started it", async () => {
    const { model, frames, deploy } = await scene("unset", []);
    await expect(deploy()).rejects.toThrow("CHARMHUB_URL is not the address of a store");
    const told = async () => (await frames.call("ModelConfig.ModelGet")).config["charmhub-url"];
    expect(await told()).toEqual({ value: "", source: "default" });
    await suite.sandbox.run("model-config", "-m", model.name, `charmhub-url=${hub.url}`);
    expect(await told()).toEqual({ value: hub.url, source: "model" });
  });

  test("a host is refused where it could not reach the controller, and a script for any other machine", async () => {
    const { frames } = await scene("hosts");
    const add = (given) => frames.call("MachineManager.AddMachines", { params: [given] });
    const script = (id) => frames.call("MachineManager.ProvisioningScript", { "machine-id": id });
    await expect(add({ "instance-id": "manual:host.invalid" })).rejects.toThrow("listens only on loopback");
    await expect(add({ "instance-id": "manual:a; b" })).rejects.toThrow("is not an SSH destination");
    await expect(add({ "instance-id": "i-1" })).rejects.toThrow("not supported");
    await expect(add({ "instance-id": "manual:a", constraints: { mem: 1 } })).rejects.toThrow("added as it is");
    await expect(script("0")).rejects.toThrow("not found");
    await add({});
    await expect(script("0")).rejects.toThrow("not an SSH host");
  });
});
