import { expect, test } from "vitest";
import { charm } from "./charm.ts";
import { tellSecrets } from "./secrets-story.ts";
import { tell } from "./story.ts";

const denied = "1 ERROR permission denied";
const idOf = (uri) => uri.slice(-20);
const encoded = (text) => ({ word: btoa(text) });
const minute = 60_000;
const rowsOf = ({ secrets, secretRevisions, secretGrants, secretReaders }) =>
  [secrets, secretRevisions, secretGrants, secretReaders].map(({ size }) => size);
const revisionsOf = async (ask, secret) =>
  (await ask("show-secret", { secret, revisions: true })).details.revisions.map(({ revision }) => revision);

test("a reader tracks one revision until it refreshes, and the owner is then told to remove the old one", () =>
  tellSecrets(async ({ ask, leader, within, tool, hooks }) => {
    const uri = await within(leader, async (sh, relation) => {
      const added = await sh("secret-add word=one --label mine");
      await sh(`secret-grant ${added} -r ${relation}`);
      return added;
    });
    expect(await tool("web/0", `secret-get ${uri} --label theirs`)).toEqual({ word: "one" });
    await tool(leader, `secret-set ${uri} word=one`);
    expect([hooks(), await revisionsOf(ask, uri)]).toEqual([[], [1]]);

    await tool(leader, `secret-set ${uri} word=two`);
    expect(hooks()).toEqual(["web/0 secret-changed theirs"]);
    const read = (...flags) => within("web/0", (sh) => Promise.all(flags.map((each) => sh(`secret-get ${each} word`))));
    expect(await read("--label theirs", "--label theirs --peek", idOf(uri), "--label mine")).toEqual([
      ...["one", "two", "one"],
      '1 ERROR secret "mine" not found',
    ]);
    expect(hooks()).toEqual([]);
    expect(await read("--label theirs --refresh", uri)).toEqual(["two", "two"]);
    expect(hooks()).toEqual([`${leader} secret-remove mine 1`]);
    await tool(leader, `secret-remove ${uri} --revision 1`);
    expect([hooks(), await revisionsOf(ask, uri)]).toEqual([[], [2]]);

    await tool(leader, `secret-set ${uri} word=three`);
    await tool(leader, `secret-remove ${uri} --revision 2`);
    expect(await read(uri, `${uri} --refresh`)).toEqual([expect.stringMatching(/revision 2 .* not found/), "three"]);
  }));

test("only owners and grantees read, only a manager writes, and grants end with their relation", () =>
  tellSecrets(async ({ ask, run, model, leader, follower, within, tool, hooks }) => {
    const shared = await tool(leader, "secret-add word=app --label shared");
    const personal = await tool(leader, "secret-add word=unit --owner unit");
    const tries = ["secret-get --label shared word", `secret-get ${personal}`, `secret-set ${shared} word=mine`];
    expect(await within(follower, (sh) => Promise.all([...tries, "secret-add word=x", "secret-ids"].map(sh)))).toEqual([
      ...["app", denied, "1 ERROR this unit is not the leader", "1 ERROR this unit is not the leader"],
      [],
    ]);
    expect(await tool("web/0", `secret-get ${shared}`)).toBe(denied);

    await within(leader, (sh, relation) => sh(`secret-grant ${personal} -r ${relation} --unit web/0`));
    await run("add-unit", { application: "web" });
    const readBy = (unit) => tool(unit, `secret-get ${personal} word`);
    expect([await readBy("web/0"), await readBy("web/1")]).toEqual(["unit", denied]);
    expect((await ask("show-secret", { secret: personal })).details.access).toEqual([
      { target: "unit-web-0", scope: "relation-web.in#db.out", role: "view" },
    ]);
    await tool(leader, `secret-revoke ${personal} --unit web/0`);
    expect(await readBy("web/0")).toBe(denied);

    await within(leader, (sh, relation) => sh(`secret-grant ${personal} -r ${relation}`));
    expect(await readBy("web/1")).toBe("unit");
    await run("remove-relation", { relation: ["db", "web"] });
    await tool(leader, `secret-set ${personal} word=new`);
    expect([await readBy("web/1"), hooks()]).toEqual([denied, [`${leader} secret-remove 1`]]);

    await run("remove-unit", { units: [leader] });
    expect(Object.keys(await ask("secrets", { owner: "application-db" }))).toEqual([idOf(shared)]);
    expect(await tool(follower, "secret-ids")).toEqual([idOf(shared)]);
    await run("remove-application", { applications: ["db"] });
    expect(rowsOf(model())).toEqual([0, 0, 0, 0]);
  }));

test("a hook's writes count together or not at all, and another's secret fails the hook", () =>
  tellSecrets(async ({ ask, run, model, leader, within, tool }) => {
    const uri = await tool(leader, "secret-add word=one --label first");
    await within("web/0", async (sh) => [await sh("secret-add word=lost"), await sh(`secret-remove ${uri}`)]);
    expect(model().units.need("web/0").failure.detail).toMatch(/change to a secret was refused: .*permission denied/);
    expect(Object.keys(await ask("secrets"))).toEqual([idOf(uri)]);
    await run("resolved", { units: ["web/0"] });

    const other = await within(leader, async (sh) => {
      await sh(`secret-set ${uri} word=two --label second`);
      await sh(`secret-get ${uri} --refresh`);
      await sh(`secret-remove ${await sh("secret-add word=brief")}`);
      return sh("secret-add word=other --label first");
    });
    expect(await ask("secrets")).toEqual({
      [idOf(uri)]: expect.objectContaining({ label: "second", revision: 2, owner: "db" }),
      [idOf(other)]: expect.objectContaining({ label: "first", revision: 1 }),
    });
    await tool(leader, `secret-set ${uri} word=three`);
    expect(await tool(leader, "secret-get --label second word")).toBe("two");
  }));

test("rotation and expiry are repeated until the owner acts, across a crash of the controller", () =>
  tellSecrets(async ({ site, ask, leader, on, tool, hooks }) => {
    const after = async (minutes) => {
      await site.scheduler.sleep(minutes * minute);
      return hooks();
    };
    const uri = await tool(leader, "secret-add word=one --label key --rotate hourly --expire 90m");
    site.running.process.crash();
    expect([await after(59), await after(2)]).toEqual([[], [`${leader} secret-rotate key`]]);
    on(leader, "secret-rotate", (sh) => sh(`secret-set ${uri} word=two`));
    expect(await after(5)).toEqual([`${leader} secret-rotate key`, `${leader} secret-remove key 1`]);
    expect([await after(23), await after(2)]).toEqual([[], [`${leader} secret-expired key 1`]]);
    on(leader, "secret-expired", (sh) => sh(`secret-remove ${uri} --revision 1`));
    expect([await after(5), await after(20)]).toEqual([[`${leader} secret-expired key 1`], []]);
    expect(await revisionsOf(ask, uri)).toEqual([2]);
  }));

test("a user's secret is granted to applications, and pruned as its readers move on", () =>
  tellSecrets(async ({ site, ask, run, model, leader, tool, hooks }) => {
    const secret = "login";
    const { uri } = await ask("add-secret", { name: secret, content: encoded("one") });
    expect(await tool("web/0", `secret-get ${uri}`)).toBe(denied);
    await expect(ask("grant-secret", { secret, applications: ["web", "wbe"] })).rejects.toThrow('"wbe" not found');
    expect(model().secretGrants.size).toBe(0);
    await ask("grant-secret", { secret, applications: ["web"] });
    expect(await tool("web/0", `secret-get ${uri} word`)).toBe("one");

    expect((await ask("update-secret", { secret, content: encoded("one") })).changes).toEqual([]);
    await run("update-secret", { secret, content: encoded("two") });
    await run("update-secret", { secret, content: encoded("three"), autoPrune: true });
    expect([hooks(), await revisionsOf(ask, secret)]).toEqual([Array(2).fill("web/0 secret-changed"), [1, 3]]);
    const { details } = await ask("show-secret", { secret, reveal: true, revision: 1 });
    expect(details).toMatchObject({ name: secret, owner: "<model>", revision: 3, content: encoded("one") });
    await run("revoke-secret", { secret, applications: ["web"] });
    expect([await tool("web/0", `secret-get ${uri}`), await revisionsOf(ask, secret)]).toEqual([denied, [3]]);

    const ofCharm = await tool(leader, "secret-add word=one");
    for (const [call, params, message] of [
      ["add-secret", { name: secret, content: encoded("x") }, "already exists"],
      ["add-secret", { name: "bad", content: { word: "not base64" } }, "is not base64"],
      ["update-secret", { secret, name: "a=b" }, "name is not valid"],
      ["remove-secret", { secret, revision: 1 }, "revision 1 of"],
      ["remove-secret", { secret: ofCharm }, "belongs to db"],
      ["show-secret", { secret: `secret://${"0".repeat(36)}/${idOf(uri)}` }, "not found"],
    ])
      await expect(ask(call, params)).rejects.toThrow(message);

    await ask("grant-secret", { secret, applications: ["db"] });
    const { uuid } = await ask("destroy-model");
    await site.watch("watch-removal", { model: uuid }, 600_000);
    expect(model()).toBeUndefined();
  }));

test("config warns of a secret that the application could not read", () =>
  tell(async ({ site, ask, deploy }) => {
    const sha256 = "d".repeat(64);
    site.charms.set(sha256, { ...charm, options: { ...charm.options, login: { type: "secret", description: "" } } });
    await deploy("web", { charm: sha256, units: 0 });
    const set = async (login) => (await ask("set-config", { application: "web", set: { login } })).warnings;
    const { uri } = await ask("add-secret", { name: "login", content: encoded("one") });
    expect(await set(uri)).toEqual([expect.stringContaining(`grigri grant-secret ${idOf(uri)} web`)]);
    expect(await set(`secret:${"0".repeat(20)}`)).toEqual([expect.stringContaining("has no secret:")]);
    await ask("grant-secret", { secret: "login", applications: ["web"] });
    expect([await set(uri), await set("")]).toEqual([[], []]);
  }));

test("a reader that is installed afresh on another machine has read nothing", () =>
  tellSecrets(async ({ run, model, leader, within, tool, hooks }) => {
    const uri = await within(leader, async (sh, relation) => {
      const added = await sh("secret-add word=old");
      await sh(`secret-grant ${added} -r ${relation}`);
      return added;
    });
    expect(await tool("web/0", `secret-get ${uri} word`)).toBe("old");
    await run("replace-machine", { machine: model().units.need("web/0").machine, force: true });
    await tool(leader, `secret-set ${uri} word=new`);
    expect(hooks().join()).not.toContain("secret-changed");
    expect(await tool("web/0", `secret-get ${uri} word`)).toBe("new");
  }));
