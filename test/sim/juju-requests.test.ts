/** Requests of Juju's API that take several operations, or ask for a great deal. */
import { afterAll, expect, test } from "vitest";
import { frameSchema, Session } from "../../src/controller/juju-api/session.ts";
import { openDesk } from "./access-desk.ts";
import { charmSha256 } from "./charm.ts";

const desk = await openDesk();
afterAll(() => desk.close());
const admin = (name, params) => desk.as("admin", name, { model: "m", ...params });
await admin("deploy", { application: "web", charm: charmSha256, units: 0 });
const { uuid } = await admin("show-model");

async function ask(user, type, version, request, params) {
  const session = new Session({ controller: desk.controller, model: uuid, address: "", admit() {}, bug: expect.fail });
  const login = { "auth-tag": `user-${user}`, credentials: desk.logins[user].split(":")[1] };
  await session.answer(frameSchema.parse({ type: "Admin", request: "Login", params: login }));
  const { error, response } = await session.answer(frameSchema.parse({ type, version, request, params }));
  return error ?? response.results?.[0].error?.message ?? "done";
}

test.each([
  [{ in: {}, absent: {} }, 'endpoint "absent" not found'],
  [{ in: {}, out: { "expose-to-cidrs": ["10.0.0.0/33"] } }, "is not a network"],
])("an Expose of %j exposes nothing", async (endpoints, refusal) => {
  const params = { application: "web", "exposed-endpoints": endpoints };
  expect(await ask("writer", "Application", 19, "Expose", params)).toContain(refusal);
  expect((await admin("show-application", { applications: ["web"] })).web.exposed).toBe(false);
});

test("a SetConfigs whose trust is refused sets no option", async () => {
  const params = { args: [{ application: "web", config: { value: "7", trust: "true" } }] };
  expect(await ask("writer", "Application", 19, "SetConfigs", params)).toContain("permission denied");
  expect(await admin("config", { application: "web" })).toMatchObject({ settings: { value: { value: 0 } } });
  expect(await ask("keeper", "Application", 19, "SetConfigs", params)).toBe("done");
  expect(await admin("config", { application: "web" })).toMatchObject({
    trusted: true,
    settings: { value: { value: 7 } },
  });
});

test("a RemoveSecrets that names an absent revision removes none", async () => {
  await admin("add-secret", { name: "vault", content: { key: "AAAA" } });
  await admin("update-secret", { secret: "vault", content: { key: "BBBB" } });
  const remove = (revisions) => ask("keeper", "Secrets", 2, "RemoveSecrets", { args: [{ label: "vault", revisions }] });
  const left = async () => (await admin("show-secret", { secret: "vault", revisions: true })).details.revisions.length;
  expect([await remove([1, 9]), await left()]).toEqual([expect.stringContaining("not found"), 2]);
  expect([await remove([1, 1]), await left()]).toEqual(["done", 1]);
});

test("a value in config-yaml is read as it is spelt", async () => {
  const params = { args: [{ application: "web", "config-yaml": "web: {value: 0644, other: null}" }] };
  expect(await ask("writer", "Application", 19, "SetConfigs", params)).toContain('no leading zero, not "0644"');
});

test("a small request cannot ask for a reply that would not fit in memory", async () => {
  await admin("exec", { command: "x".repeat(1_000_000), machines: ["0"] });
  const entities = Array(1000).fill({ tag: "operation-1" });
  expect(await ask("keeper", "Action", 7, "Operations", { entities })).toContain("a reply has at most 64 MiB");
});

test('"__proto__" is refused as a key, and not dropped', async () => {
  const set = JSON.parse('{"__proto__": "1"}');
  await expect(admin("set-annotations", { set })).rejects.toThrow('"__proto__" cannot be used as a key');
  const params = { args: [{ application: "web", config: set }] };
  expect(await ask("writer", "Application", 19, "SetConfigs", params)).toContain('"__proto__" cannot be used as a key');
});

test("a long list of faulty values is refused at the first", async () => {
  const bundle = { applications: Array(5000).fill({}), machines: [], relations: [] };
  const refusal = await admin("diff-bundle", { bundle, names: {} }).catch((error) => error);
  expect(refusal.problems).toMatchObject([{ at: "bundle.applications.0.at" }]);
});
