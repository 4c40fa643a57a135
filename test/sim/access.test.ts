import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { GrigriError } from "../../src/base/errors.ts";
import { agentHandlers } from "../../src/controller/agents/calls.ts";
import { removeModel } from "../../src/model/models.ts";
import { modelTableNames } from "../../src/model/world.ts";
import { agentCalls } from "../../src/protocol/agent.ts";
import { callParams, streamParams } from "../../src/protocol/operations.ts";
import { routes } from "../../src/protocol/wire.ts";
import { adminPassword, openDesk } from "./access-desk.ts";

const users = ["guest", "outsider", "reader", "writer", "keeper", "builder", "landlord", "root"];
const hash = "a".repeat(64);

/** Who is let in, and to what. Every other operation is for `root` alone. */
const table = [
  { who: ["invited"], may: "register" },
  {
    who: users,
    may: "login logout controller members models clouds users show-user set-password open-dashboard close-dashboard",
  },
  { who: ["builder", "landlord", "root"], may: "add-model model-defaults put-credential remove-credential" },
  {
    who: ["reader", "writer", "keeper", "root"],
    may: `show-model model-config disabled-commands ssh-keys constraints status watch-status wait watch-removal debug-log
      why config show-unit show-application show-status-log firewall firewall-history spaces storage storage-pools
      resources actions operations watch-operation secrets show-secret application-charm deployed-charms deploy-target
      plan-bundle diff-bundle export-bundle history entity-names model-contents watch-model annotations show-charm`,
  },
  {
    who: ["writer", "keeper", "root"],
    may: `charm-entries disable-command enable-command deploy refresh rollback-refresh resume-refresh
      deploy-bundle set-model-config add-ssh-keys
      remove-ssh-keys set-constraints set-config expose unexpose bind reload-spaces integrate add-unit resolved
      add-machine add-host retry-provisioning add-storage attach-storage import-filesystem create-storage-pool
      update-storage-pool remove-storage-pool attach-resource run cancel-task add-secret update-secret grant-secret
      revoke-secret remove-secret remove-application remove-unit remove-relation remove-machine replace-machine
      detach-storage remove-storage set-annotations add-charm resolve-charm fetch-charm`,
  },
  { who: ["keeper", "root"], may: "exec ssh-route trust grant revoke destroy-model" },
];

/** Parameters that change who is let in. */
const variants = [
  { name: "show-secret", given: { reveal: true }, who: ["keeper", "root"] },
  { name: "deploy", given: { trust: true }, who: ["keeper", "root"] },
  { name: "refresh", given: { trust: true }, who: ["keeper", "root"] },
  { name: "deploy-bundle", given: { trust: true }, who: ["keeper", "root"] },
  { name: "trust", given: { trusted: false }, who: ["writer", "keeper", "root"] },
  { name: "debug-log", given: { model: null }, who: ["root"] },
  { name: "disabled-commands", given: { model: undefined }, who: ["root"] },
  { name: "watch-removal", given: { model: undefined }, who: ["root"] },
  { name: "grant", given: { model: undefined }, who: ["root"] },
  { name: "grant", given: { model: undefined, cloud: "sim" }, who: ["landlord", "root"] },
  { name: "grant", given: { cloud: "sim" }, who: ["keeper", "root"] },
  { name: "show-user", given: { user: "admin" }, who: ["root"] },
  { name: "set-password", given: { user: "admin" }, who: ["root"] },
  { name: "add-model", given: { owner: "guest" }, who: ["root"] },
];

const cloud = { type: "local", authTypes: [], endpoint: "", regions: [], config: {}, caCertificates: [] };
const bundle = { applications: [], machines: [], relations: [] };
const outcome = { kind: "interrupted", status: "failed", message: "", results: {} };
const program = { controller: "", agent: "" };
const guesses = [
  undefined,
  "?",
  1,
  hash,
  [],
  ["?"],
  ["?", "?"],
  {},
  "destroy-model",
  "task",
  "0.0.0",
  "active",
  "peek",
  false,
  "a".repeat(20),
  cloud,
  bundle,
  program,
  outcome,
];

/** Parameters that are well formed, and that mostly name nothing. */
function sample(name, given, schema = callParams[name] ?? streamParams[name]) {
  const { shape } = schema;
  const known = { model: "m", ...(name.endsWith("-credential") && { cloud: "sim" }) };
  const fields = Object.entries(shape).map(([key, field]) => [
    key,
    known[key] ?? guesses.find((each) => field.safeParse(each).success),
  ]);
  return { ...Object.fromEntries(fields), ...given };
}

async function admitted(desk, method, path, params?) {
  const found = [];
  for (const [who, auth] of Object.entries(desk.logins)) {
    const { status, error } = await desk.send(auth, method, path, params);
    expect(error?.message ?? "").not.toMatch(/^bad parameters/);
    const isRefused =
      [401, 403].includes(status) ||
      ["unauthorized", "forbidden"].includes(error?.code) ||
      error?.message === 'model "m" not found';
    if (!isRefused) found.push(who);
  }
  return found;
}

async function freshDesk() {
  const desk = await openDesk();
  onTestFinished(desk.close);
  return desk;
}

describe("who is let in", async () => {
  const shared = await openDesk();
  afterAll(shared.close);
  const operations = Object.keys({ ...callParams, ...streamParams }).map((name) => {
    return { name, given: {}, who: table.find(({ may }) => may.split(/\s+/).includes(name))?.who ?? ["root"] };
  });

  test.each([...operations, ...variants])("$name $given", async ({ name, given, who }) => {
    const desk = /destroy|disable-command/.test(name) ? await freshDesk() : shared;
    const params = sample(name, given);
    if (name === "watch-removal") params.model &&= desk.world.tables.models.first("name", "m").uuid;
    const path = (name in callParams ? routes.call : routes.stream) + name;
    expect(await admitted(desk, "POST", path, params)).toEqual(who);
  });

  const uploaders = ["outsider", "writer", "keeper", "root"];
  const transfers = [
    ...["charm", "resource"].flatMap((route) => [
      { route, method: "HEAD", name: hash, who: uploaders },
      { route, method: "PUT", name: hash, who: uploaders },
      // The agent's machine has no unit that uses it.
      { route, method: "GET", name: hash, who: [] },
    ]),
    { route: "runtime", method: "GET", name: hash, who: ["agent"] },
    { route: "metrics", method: "GET", name: "", who: ["root"] },
    { route: "health", method: "GET", name: "", who: Object.keys(shared.logins) },
  ];

  test.each(transfers)("$method $route", async ({ route, method, name, who }) => {
    expect(await admitted(shared, method, routes[route] + name)).toEqual(who);
  });

  // An agent's own calls: a log line is taken, but as the sender's.
  test.each(Object.keys(agentHandlers).filter((name) => name !== "log"))(
    "%s, for another machine's unit",
    async (name) => {
      const { world, as } = shared;
      const model = world.models().find(({ row }) => row.name === "other");
      if (!model.units.get("db/0"))
        await as("admin", "deploy", { model: "other", application: "db", charm: hash, units: 2 });
      const params = agentCalls[name].parse(sample(name, { run: 7, unit: "db/0" }, agentCalls[name]));
      const outcomeOn = (machine) => {
        const context = { world, model, machine, at: { wall: 0, steady: 0 } };
        const work = () => {
          model.runs.put({ machine: "0", id: 7, unit: "db/0" });
          const before = JSON.stringify(modelTableNames.map((table) => model[table].all()));
          const result = agentHandlers[name](context, params);
          return result === null && before === JSON.stringify(modelTableNames.map((table) => model[table].all()))
            ? "nothing"
            : "something";
        };
        try {
          return world.transact(work, false).result;
        } catch (error) {
          return error instanceof GrigriError ? "nothing" : error;
        }
      };
      expect(outcomeOn("1")).toBe("nothing");
      if (name === "is-leader") expect(outcomeOn("0")).toBe("something");
    },
  );

  test("the tables leave out no route, and name no operation that has gone", () => {
    const covered = new Set(["call", "stream", "agent", ...transfers.map(({ route }) => route)]);
    expect(Object.keys(routes).filter((route) => !covered.has(route))).toEqual([]);
    const listed = table.flatMap(({ may }) => may.split(/\s+/));
    expect(listed.filter((name) => !(name in callParams || name in streamParams))).toEqual([]);
  });
});

describe("passwords", () => {
  const password = "correct horse";
  const refused = { code: "unauthorized", message: "invalid entity name or password" };

  test("a registration string works once, even when sent twice at a time, and not after a week", async () => {
    const { controller, as, time, world } = await freshDesk();
    const { key } = await as("admin", "add-user", { user: "bob" });
    const bob = await controller.authenticateUser("bob", key, "a");
    await expect(controller.call(bob, "register", { password: "short" })).rejects.toMatchObject({ code: "invalid" });
    const both = await Promise.allSettled([1, 2].map(() => controller.call(bob, "register", { password })));
    expect(both).toMatchObject([{ value: { access: "login" } }, { reason: refused }]);
    expect(world.tables.users.need("bob").password).toMatch(/^scrypt1:\w{32}:\w{64}$/);
    await expect(controller.authenticateUser("bob", key, "a")).rejects.toMatchObject(refused);

    const again = await as("admin", "reset-password", { user: "bob" });
    await expect(controller.authenticateUser("bob", both[0].value.token, "a")).rejects.toMatchObject(refused);
    time.skippedMs = 7 * 86_400_000;
    await expect(controller.authenticateUser("bob", again.key, "a")).rejects.toMatchObject(refused);
  });

  test("guesses are slowed, and hold up neither another address nor a session", async () => {
    const { controller, as, time } = await freshDesk();
    const { token } = await as("admin", "set-password", { password });
    const attempt = (secret, address) =>
      controller.authenticateUser("admin", secret, address).then(
        () => "in",
        ({ message }) => (message.startsWith("too many") ? "wait" : "wrong"),
      );
    const guesses = await Promise.all([adminPassword, ..."abcdef"].map((guess) => attempt(guess, "stranger")));
    expect(guesses).toEqual([...Array(5).fill("wrong"), "wait", "wait"]);
    expect([await attempt(token, "stranger"), await attempt(password, "home")]).toEqual(["in", "in"]);
    time.skippedMs = 60_000;
    expect(await attempt(password, "stranger")).toBe("in");
  });

  test("the admin cannot log out for good, nor be shut out", async () => {
    const { as } = await freshDesk();
    await expect(as("admin", "logout")).rejects.toMatchObject({ code: "conflict" });
    for (const name of ["disable-user", "remove-user", "revoke"])
      await expect(as("root", name, { user: "admin", level: "superuser" })).rejects.toMatchObject({ code: "conflict" });
  });
});

test.each([
  { name: "revoke", params: { level: "read", model: "m" }, code: "forbidden" },
  { name: "revoke", params: { level: "login" }, code: "forbidden" },
  { name: "disable-user", params: {}, code: "forbidden" },
  { name: "reset-password", params: {}, code: "unauthorized" },
  { name: "remove-user", params: {}, code: "unauthorized" },
])("an idle stream ends at $name $params", async ({ name, params, code }) => {
  const { controller, as, logins } = await freshDesk();
  const reader = await controller.authenticateUser(...logins.reader.split(":"), "a");
  const events = controller.stream(reader, "watch-status", { model: "m" }, new AbortController().signal);
  await events.next();
  const rest = (async () => {
    for await (const _ of events);
  })().catch((error) => error);
  await as("admin", name, { user: "reader", ...params });
  expect(await rest).toMatchObject({ code });
});

test("users own models, see only their own, and use only their own credentials", async () => {
  const { as } = await freshDesk();
  const put = (user, name) => as(user, "put-credential", { cloud: "sim", name, value: { user }, replace: true });
  await put("admin", "main");
  for (const credential of [undefined, "main"])
    await expect(as("builder", "add-model", { name: "m", credential })).rejects.toMatchObject({ code: "forbidden" });
  await expect(put("builder", "main")).rejects.toMatchObject({ code: "forbidden" });
  await expect(as("builder", "remove-credential", { cloud: "sim", name: "main" })).rejects.toMatchObject({
    code: "not-found",
  });
  await put("builder", "mine");
  await as("builder", "add-model", { name: "m" });
  expect(await as("builder", "models")).toMatchObject([{ name: "m", owner: "builder", access: "admin" }]);
  expect(await as("builder", "clouds")).toMatchObject([{ models: ["m"], credentials: [{ name: "mine" }] }]);
  expect(await as("reader", "clouds")).toEqual([]);
  expect(await as("reader", "users")).toMatchObject([{ name: "reader" }]);
  expect(await as("reader", "show-model", { model: "m" })).toMatchObject({
    owner: "admin",
    users: [{ name: "reader" }],
  });
  await expect(as("reader", "status", { model: "othre" })).rejects.not.toMatchObject({
    hint: expect.stringContaining("other"),
  });
  for (const entity of ["other", "othre"]) {
    const refusal = await as("reader", "why", { model: "m", entity }).catch((error) => error);
    expect(refusal).toMatchObject({ code: "not-found" });
    expect(refusal.hint ?? "").not.toContain("other");
  }
  await expect(as("root", "status", { model: "m" })).rejects.toThrow('several models are named "m"');

  expect(await as("admin", "remove-user", { user: "builder" })).toMatchObject({
    warnings: [expect.stringContaining("builder/m")],
  });
  await as("admin", "add-user", { user: "builder" });
  expect(await as("builder", "models")).toEqual([]);
});

test("a model's admin can read the report of its teardown once it has gone", async () => {
  const { controller, as, world } = await freshDesk();
  const { uuid } = await as("outsider", "destroy-model", { model: "other" });
  controller.engine.state.transact(() => removeModel(world.model(uuid)));
  const events = [];
  const signal = new AbortController().signal;
  for await (const event of controller.stream({ user: "outsider" }, "watch-removal", { model: uuid }, signal))
    events.push(event);
  expect(events.at(-1)).toMatchObject({ done: true });
});

test("revoking a level leaves the one below", async () => {
  const { as } = await freshDesk();
  const levels = [];
  for (const level of ["admin", "admin", "write", "read"]) {
    await as("admin", "revoke", { user: "keeper", model: "m", level });
    levels.push((await as("keeper", "models"))[0]?.access);
  }
  expect(levels).toEqual(["write", "write", "read", undefined]);
});

test.each([
  { commands: "destroy-model", stops: ["destroy-model", "destroy-controller"] },
  { commands: "remove-object", stops: ["remove-unit", "destroy-model", "destroy-controller"] },
  { commands: "all", stops: ["set-config", "remove-unit", "destroy-model", "destroy-controller"] },
])("disabling $commands stops $stops, even by force", async ({ commands, stops }) => {
  const { as } = await freshDesk();
  await as("writer", "disable-command", { model: "m", commands, message: "in production" });
  const stopped = [];
  for (const name of ["status", "set-config", "remove-unit", "destroy-model", "destroy-controller"]) {
    const outcome = await as("admin", name, sample(name, { force: true, destroyAllModels: true })).catch(
      (error) => error,
    );
    if (outcome.code === "disabled" && outcome.problems[0].message.endsWith("in production")) stopped.push(name);
  }
  expect(stopped).toEqual(stops);
  await as("admin", "enable-destroy-controller");
  expect(await as("admin", "destroy-controller", { destroyAllModels: true })).toBeNull();
});
