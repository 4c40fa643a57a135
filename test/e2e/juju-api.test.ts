import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import { ZipFile } from "yazl";
import { facades } from "../../src/controller/juju-api/facades/index.ts";
import { jujuLimits } from "../../src/controller/juju-api/limits.ts";
import { basic, JujuWire } from "./harness/juju-wire.ts";
import { describeLocal } from "./harness/suite.ts";

const metadata = `
name: shelf
provides: {out: things}
requires: {in: things}
resources: {notes: {type: file, filename: notes.txt}}
storage: {data: {type: filesystem, multiple: {range: 0-2}}}
`;
const dispatch = `#!/bin/sh
juju-log "ran $JUJU_DISPATCH_PATH"
[ -z "$JUJU_ACTION_NAME" ] || exec action-set said="$(action-get word)"
status-set active "$(config-get colour) $(cat "$(resource-get notes)")"
`;

function archive(revision = "") {
  const zip = new ZipFile();
  const files = {
    "metadata.yaml": metadata,
    "config.yaml": "options: {colour: {type: string, default: red}}",
    "actions.yaml": "say: {params: {word: {type: string}}}",
    dispatch: `${dispatch}# ${revision}\n`,
  };
  for (const [name, text] of Object.entries(files))
    zip.addBuffer(Buffer.from(text), name, { mode: 0o100755, mtime: new Date(1e12) });
  zip.end();
  return buffer(zip.outputStream);
}

/** Keeps what the deltas say, as a client does. */
function mirror(next) {
  const entities = new Map();
  return async (wanted) => {
    while (!wanted(entities)) {
      for (const [kind, change, fields] of (await next()).deltas) {
        const key = `${kind} ${fields.tag ?? fields.id ?? fields.name}`;
        if (change === "remove") entities.delete(key);
        else entities.set(key, fields);
      }
    }
    return entities;
  };
}

const says = (unit, message) => (all) => all.get(`unit ${unit}`)?.["workload-status"].message === message;
const denied = { error: expect.stringMatching(/^permission denied/), "error-code": "unauthorized access" };

describeLocal("Juju's wire API", { isolation: "processes" }, (suite) => {
  let wire: JujuWire;
  let count = 0;
  beforeAll(() => {
    wire = new JujuWire(suite.sandbox);
  });

  async function scene() {
    const controller = await wire.loggedIn();
    const { uuid } = await controller.call("ModelManager.CreateModel", { name: `m${++count}` });
    const modify = (action, access, user) =>
      controller.call("ModelManager.ModifyModelAccess", {
        changes: [{ action, access, "user-tag": `user-${user.username}`, "model-tag": `model-${uuid}` }],
      });
    const addUser = async (access) => {
      const user = { username: `user${++count}`, password: "a long password" };
      await controller.call("UserManager.AddUser", { users: [user] });
      if (access) await modify("grant", access, user);
      return user;
    };
    const sendCharm = async (revision, headers = basic(wire.admin)) =>
      wire.upload("POST", `/model/${uuid}/charms?series=None`, await archive(revision), headers);
    return { controller, uuid, modify, addUser, sendCharm, model: await wire.loggedIn(uuid) };
  }

  async function readLog(uuid, query, headers) {
    const socket = wire.socket(`/model/${uuid}/log?${query}`, headers);
    const frames = [];
    socket.on("message", (data) => frames.push(data.toString()));
    await once(socket, "close");
    return frames;
  }

  test("jujulib logs in, reads the status and follows a charm through its life", async () => {
    const { controller, uuid, model, sendCharm } = await scene();
    const { facades: jujulib, info } = await wire.jujulib(uuid);
    expect(info).toMatchObject({ serverVersion: "3.6.0", user: { identity: "user-admin", "model-access": "admin" } });
    const { "watcher-id": id } = await jujulib.client.watchAll();
    const until = mirror(() => jujulib.allWatcher.next({ id }));
    expect([...(await until((all) => all.size > 0)).keys()]).toEqual(["model m1"]);

    expect(await sendCharm()).toEqual({ status: 200, "charm-url": "local:shelf-0" });
    const notes = `/model/${uuid}/applications/a/resources/notes`;
    const pending = await model.call("Resources.AddPendingResources", { resources: [{ name: "notes" }] });
    const [pendingId] = pending["pending-ids"];
    await wire.upload("PUT", `${notes}?pendingid=${pendingId}`, Buffer.from("one"), basic(wire.admin));
    const deploy = (application, more) =>
      model.call("Application.Deploy", { applications: [{ application, "charm-url": "local:shelf-0", ...more }] });
    await expect(deploy("a")).rejects.toThrow(/plain processes.*allow-unisolated/);
    const yaml = "a: {colour: blue, allow-unisolated: 'True'}";
    await deploy("a", { "num-units": 1, "config-yaml": yaml, resources: { notes: pendingId }, Force: null });
    await deploy("b", { config: { "allow-unisolated": "true" } });
    await until(says("a/0", "blue one"));

    const related = await model.call("Application.AddRelation", { endpoints: ["a:out", "b"] });
    expect(related.endpoints).toMatchObject({ a: { name: "out", role: "provider" }, b: { name: "in" } });
    expect(await jujulib.client.fullStatus({ patterns: [] })).toMatchObject({
      machines: { 0: { id: "0", "agent-status": { status: "started" } } },
      applications: {
        a: { charm: "local:shelf-0", relations: { out: ["b"] }, units: { "a/0": { leader: true, machine: "0" } } },
      },
      relations: [{ key: "b:in a:out", interface: "things", status: { status: "joined" } }],
    });

    await model.call("Application.SetConfigs", { Args: [{ application: "a", config: { colour: "green" } }] });
    const badSum = { ...basic(wire.admin), "content-sha384": "0" };
    expect(await wire.upload("PUT", notes, Buffer.from("bad"), badSum)).toMatchObject({ status: 400 });
    await wire.upload("PUT", notes, Buffer.from("two"), basic(wire.admin));
    await until(says("a/0", "green two"));
    const { "charm-url": newer } = await sendCharm("newer");
    await model.call("Application.SetCharm", { application: "a", "charm-url": newer });
    await until((all) => all.get("unit a/0")["charm-url"] === "local:shelf-1");

    const say = { receiver: "unit-a-0", name: "say", parameters: { word: "hello" } };
    const [{ action }] = (await model.call("Action.EnqueueOperation", { actions: [say] })).actions;
    await until((all) => all.get(action.tag.replace("-", " "))?.status === "completed");
    const { results } = await model.call("Action.Actions", { entities: [action] });
    expect(results).toMatchObject([{ action: say, output: { said: "hello", "return-code": 0 } }]);
    const unknown = await model.ask("Action.EnqueueOperation", { actions: [{ ...say, name: "sing" }] });
    expect(unknown.response.actions).toMatchObject([{ error: { code: "not found" } }]);

    const storage = await model.call("Storage.AddToUnit", { storages: [{ unit: "unit-a-0", name: "data" }] });
    expect(storage.results).toMatchObject([{ result: { "storage-tags": ["storage-data-0"] } }]);
    expect((await model.call("Storage.ListFilesystems", { filters: [{}] })).results).toMatchObject([
      { result: [{ "filesystem-tag": "filesystem-0", storage: { "owner-tag": "unit-a-0", kind: 2 } }] },
    ]);
    const tags = ["unit-a-0", "application-a", "machine-0", `model-${uuid}`];
    await model.call("Annotations.Set", {
      annotations: tags.map((entity) => ({ entity, annotations: { x: entity } })),
    });
    await until((all) => tags.every((tag) => all.get(`annotation ${tag}`)?.annotations.x === tag));

    const log = await readLog(uuid, "includeModule=unit.a/0.juju-log&level=INFO&maxLines=1", basic(wire.admin));
    expect(log).toEqual(["{}\n", expect.stringMatching(/"tag":"unit-a-0".*"sev":"INFO".*"msg":"ran hooks\/install"/)]);

    await model.call("Application.DestroyApplication", { applications: [{ "application-tag": "application-a" }] });
    const left = await until((all) => !all.has("machine 0") && !all.has("application a"));
    expect([...left.keys()].filter((key) => /^(unit|relation|annotation)/.test(key))).toEqual([
      `annotation ${tags[3]}`,
    ]);
    await controller.call("ModelManager.DestroyModels", { models: [{ "model-tag": `model-${uuid}` }] });
    await expect(until(() => false)).rejects.toThrow();
  });

  test("a bundle becomes steps, and names no file of the controller's", async () => {
    const { model, sendCharm } = await scene();
    await sendCharm();
    const plan = (yaml) => model.call("Bundle.GetChangesMapArgs", { yaml });
    const { changes } = await plan(`
      applications:
        a: {charm: "local:shelf-0", num_units: 2, to: ["7", new], expose: true, options: {allow-unisolated: true}}
        b: {charm: "local:shelf-0", num_units: 1, to: [a/0], annotations: {x: y}}
      machines: {"7": {constraints: mem=1G}}
      relations: [["a:out", b]]`);
    expect(changes.map(({ id, args }) => [id, args.to ?? args.endpoint1].join(" ").trim())).toEqual([
      ..."addCharm-0 deploy-1 expose-2 deploy-3 setAnnotations-4".split(" "),
      ...["addRelation-5 $deploy-1:out", "addMachines-6", "addUnit-7 $addMachines-6", "addUnit-8"],
      "addUnit-9 $addMachines-6",
    ]);
    for (const [fields, error] of [
      ['charm: "local:shelf-0", options: {colour: "include-file:///etc/hostname"}', "a file in a bundle not supported"],
      ['charm: "local:shelf-0", options: {size: 1}', 'no option "size"'],
      ["charm: /etc", "a charm's path"],
      ["charm: ubuntu", "with its charms, is not supported"],
    ])
      expect(await plan(`applications: {a: {${fields}}}`)).toEqual({
        changes: [],
        errors: [expect.stringContaining(error)],
      });
  });

  test("secrets, settings and keys go in and come out", async () => {
    const { model } = await scene();
    await model.call("Secrets.CreateSecrets", { args: [{ label: "pin", content: { data: { code: btoa("1234") } } }] });
    const { results } = await model.call("Secrets.ListSecrets", { "show-secrets": true, filter: null });
    expect(results).toMatchObject([{ label: "pin", "latest-revision": 1, value: { data: { code: btoa("1234") } } }]);

    await model.call("ModelConfig.ModelSet", { config: { "my-note": "kept", "test-mode": true } });
    expect((await model.call("ModelConfig.ModelGet")).config["my-note"]).toEqual({ value: "kept", source: "model" });
    const many = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`key${n}`, "x"]));
    await expect(model.call("ModelConfig.ModelSet", { config: many })).rejects.toThrow("up to 50 keys");
    await model.call("ModelConfig.ModelUnset", { keys: ["my-note"] });
    expect((await model.call("ModelConfig.ModelGet")).config).not.toHaveProperty("my-note");

    const key = join(suite.sandbox.data, "ssh/juju_id_rsa");
    const line = readFileSync(`${key}.pub`, "utf8").trim();
    await model.call("KeyManager.AddKeys", { "ssh-keys": [line] });
    if (existsSync("/usr/bin/ssh-keygen"))
      expect(line).toContain(execFileSync("ssh-keygen", ["-yf", key], { encoding: "utf8" }).trim());
  });

  test("a reader changes nothing, and their watcher and log end when they are revoked", async () => {
    const { uuid, model, modify, addUser, sendCharm } = await scene();
    await sendCharm();
    await model.call("Secrets.CreateSecrets", { args: [{ label: "pin", content: { data: { code: "AA==" } } }] });
    const user = await addUser("read");
    const { facades: jujulib } = await wire.jujulib(uuid, user);
    expect((await jujulib.client.fullStatus({})).model.type).toBe("iaas");
    const reader = await wire.loggedIn(uuid, user);
    for (const [name, params] of Object.entries({
      "Application.Deploy": { applications: [{ "charm-url": "local:shelf-0" }] },
      "Application.SetConfigs": { args: [{ application: "a" }] },
      "Annotations.Set": { annotations: [{ entity: `model-${uuid}`, annotations: { a: "b" } }] },
      "Action.Run": { commands: "id", machines: ["0"] },
      "MachineManager.AddMachines": { params: [{}] },
      "ModelConfig.ModelSet": { config: { a: "b" } },
      "Resources.AddPendingResources": { resources: [{ name: "notes" }] },
      "Secrets.ListSecrets": { "show-secrets": true },
      "Secrets.RevokeSecret": { label: "pin", applications: ["absent"] },
      "Storage.CreatePool": { pools: [{ name: "p", provider: "rootfs" }] },
    }))
      await expect(reader.call(name, params), name).rejects.toThrow("permission denied");
    expect(await sendCharm("theirs", basic(user))).toMatchObject({ status: 403 });

    const { "watcher-id": id } = await reader.call("Client.WatchAll");
    await reader.call("AllWatcher.Next", null, { Id: id });
    const next = reader.ask("AllWatcher.Next", null, { id });
    const log = wire.socket(`/model/${uuid}/log`, basic(user));
    await once(log, "message");
    const closed = once(log, "close");
    await modify("revoke", "read", user);
    expect(await next).toMatchObject(denied);
    expect((await closed)[0]).toBe(1008);
    expect(await reader.ask("AllWatcher.Next", null, { id })).toMatchObject({ error: "unknown watcher id" });
    expect(await reader.ask("Client.FullStatus")).toMatchObject({ "error-code": "not found" });
  });

  test("a user with no access cannot tell the model from one that is not there", async () => {
    const { uuid, controller: admin, addUser, sendCharm } = await scene();
    const user = await addUser();
    await expect(wire.jujulib(uuid, user)).rejects.toThrow(`unknown model: "${uuid}"`);
    const absent = uuid.replace(/^.{8}/, "00000000");
    await expect(wire.jujulib(absent, user)).rejects.toThrow(`unknown model: "${absent}"`);
    expect(await sendCharm("", basic(user))).toMatchObject({ status: 404 });
    expect(await readLog(uuid, "", basic(user))).toEqual([expect.stringContaining('"code":"not found"')]);

    const controller = await wire.loggedIn(undefined, user);
    expect(await controller.call("Controller.AllModels")).toEqual({ "user-models": [] });
    expect(await controller.ask("ModelManager.ListModelSummaries", { "user-tag": "user-admin" })).toMatchObject(denied);
    expect(await controller.ask("ModelManager.CreateModel", { name: "mine" })).toMatchObject(denied);
    const entities = [{ tag: `model-${uuid}` }];
    await expect(controller.call("ModelManager.ModelInfo", { entities })).rejects.toThrow("not found");
    const changes = [{ action: "grant", access: "superuser", "user-tag": `user-${user.username}` }];
    await expect(controller.call("Controller.ModifyControllerAccess", { changes })).rejects.toThrow(
      "permission denied",
    );

    await admin.call("UserManager.DisableUser", { entities: [{ tag: `user-${user.username}` }] });
    expect(await controller.ask("Pinger.Ping")).toMatchObject({ "error-code": "unauthorized access" });
  });

  test("what is not there is refused in Juju's words, and no parameter breaks a method", async () => {
    const { model, controller } = await scene();
    const missing = (error) => ({ error, "error-code": "not implemented", response: {} });
    expect(await model.ask("Client.Sing")).toMatchObject(
      missing("no such request - method Client(8).Sing is not implemented"),
    );
    expect(await model.ask("constructor.name")).toMatchObject(missing('unknown object type "constructor"'));
    expect(await model.ask("Client.FullStatus", {}, { version: 2 })).toMatchObject(
      missing('unknown version (2) of interface "Client"'),
    );
    expect(await controller.ask("Client.FullStatus")).toMatchObject({ "error-code": "not supported" });
    const tagged = [{ tag: "application-constructor" }, { tag: "unit-a-0" }, { tag: "" }, null];
    for (const [name, { on, methods }] of Object.entries(facades)) {
      for (const method of Object.keys(methods)) {
        for (const params of [null, 7, { entities: tagged, args: tagged, application: "__proto__" }]) {
          const reply = await (on === "model" ? model : controller).ask(`${name}.${method}`, params);
          expect(JSON.stringify(reply), `${name}.${method}`).not.toContain('"grigri-code":"internal"');
        }
      }
    }
  });

  test("watchers, lists and frames are bounded", async () => {
    const { uuid, model } = await scene();
    const watchers = await Promise.all(
      Array.from({ length: jujuLimits.watchers }, () => model.call("Client.WatchAll")),
    );
    expect(await model.ask("Client.WatchAll")).toMatchObject({ "error-code": "quota limit exceeded" });
    const ids = watchers.map((each) => ({ id: each["watcher-id"] }));
    await Promise.all(ids.map((id) => model.call("AllWatcher.Next", null, id)));
    const [waiting] = ids.map((id) => model.ask("AllWatcher.Next", null, id));
    // More than are served at once, behind requests that wait.
    await Promise.all(Array.from({ length: 5 * jujuLimits.requestsAtOnce }, () => model.call("Pinger.Ping")));
    await model.call("AllWatcher.Stop", null, ids[0]);
    expect(await waiting).toMatchObject({ error: "watcher was stopped" });
    await model.call("Client.WatchAll");

    const entities = Array(jujuLimits.entries + 1).fill({ tag: `model-${uuid}` });
    expect(await model.ask("Annotations.Get", { entities })).toMatchObject({ "error-code": "not valid" });
    const large = [{ entity: `model-${uuid}`, annotations: { a: "x".repeat(70_000) } }];
    await expect(model.call("Annotations.Set", { annotations: large })).rejects.toThrow("larger than 64 KiB");
    model.socket.send("x".repeat(17 * 2 ** 20));
    await model.closed;
    const garbled = await wire.loggedIn();
    garbled.socket.send("[");
    expect(await garbled.closed).toBe(1007);
  });

  // Last, since it leaves this address throttled.
  test("a stranger and a page on another site get nothing", async () => {
    const { uuid, addUser, sendCharm } = await scene();
    const page = { ...basic(wire.admin), origin: "https://elsewhere.example" };
    for (const path of ["/api", `/model/${uuid}/api`, `/model/${uuid}/log`])
      await expect(once(wire.socket(path, page), "open")).rejects.toThrow("403");
    expect(await sendCharm("", page)).toMatchObject({ status: 403 });
    expect(await sendCharm("", {})).toMatchObject({ status: 401 });
    expect(await readLog(uuid, "", {})).toEqual([expect.stringContaining("invalid entity name or password")]);

    const talker = await wire.open();
    void talker.ask("Admin.Login", { credentials: "x".repeat(2 * jujuLimits.greetingBytes) });
    expect(await talker.closed).toBe(1006);

    const user = await addUser("read");
    const stranger = await wire.open(uuid);
    expect(await stranger.ask("Client.FullStatus")).toMatchObject({ error: "not logged in" });
    const errors = [];
    for (let tries = 0; tries < 12; tries++) errors.push((await stranger.login({ ...user, password: "guess" })).error);
    expect(errors[0]).toBe("invalid entity name or password");
    expect(errors).toContainEqual(expect.stringContaining("too many"));
  });
});

test("docs/juju-api.md has each facade's versions and methods", () => {
  const page = readFileSync("docs/juju-api.md", "utf8").replaceAll(/ +/g, " ");
  for (const [name, { versions, on, methods }] of Object.entries(facades)) {
    const row = page.split("\n").find((line) => line.startsWith(`| ${name} | ${versions.join(", ")} | ${on} |`));
    expect(row?.match(/(?<=`)\w+(?=`)/g), name).toEqual(Object.keys(methods).sort());
  }
});
