import { expect, test } from "vitest";
import { nextRotation, secretLimits } from "../base/secrets.ts";
import { onSecret } from "../engine/secret-actions.ts";
import { grant, labelled, revoke, setLabel, track } from "../model/secret-access.ts";
import { modelOwner } from "../model/secret-rows.ts";
import { addSecret, editSecret, removeRevision, removeSecret, revisionsOf } from "../model/secrets.ts";
import { brief, Scene } from "./scene.fixture.ts";
import { planSecret } from "./secret.ts";
import { planUnit } from "./unit.ts";

const id = "a".repeat(20);
const hour = 3_600_000;

/** `web/0` tracks the first revision. */
function staged(first = {}) {
  const scene = new Scene();
  const { model } = scene;
  scene.deploy("db", { units: 2 });
  scene.deploy("web");
  scene.settle();
  const secret = () => model.secrets.need(id);
  scene.change((at) => {
    addSecret(model, { id, owner: "db", sealed: "1", ...first }, at);
    grant(model, { secret: id, target: "web", relation: null });
    track(model, secret(), "web/0", false);
  });
  return {
    scene,
    model,
    secret,
    edit: (edit) => scene.change((at) => editSecret(model, secret(), edit, at)),
    refresh: () => scene.change(() => track(model, secret(), "web/0", true)),
    revoke: () => scene.change(() => revoke(model, model.secretGrants.all())),
    removeRevision: (number) => scene.change((at) => removeRevision(model, revisionsOf(model, id)[number - 1], at)),
    pass(ms) {
      scene.now += ms;
    },
    act: () => scene.change((at) => onSecret({ model, key: { name: id }, at }, planSecret(scene, id).action)),
  };
}

const revise = (it) => it.edit({ sealed: "2" });
const later = (it) => it.pass(hour);
const refresh = (it) => it.refresh();
const act = (it) => it.act();

test.each([
  ["a tracked revision stays", {}, [revise], "rest"],
  ["an unused one is reported", {}, [revise, refresh], "retire-revision: no unit tracks revision 1"],
  ["and only once", {}, [revise, refresh, act], "rest"],
  ["a user's stays", { owner: modelOwner }, [revise, refresh], "rest"],
  [
    "unless pruned",
    { owner: modelOwner, autoPrune: true },
    [revise, refresh],
    "prune-revision: no unit tracks revision 1",
  ],
  ["a revoked reader holds none", {}, [revise, (it) => it.revoke()], "retire-revision: no unit tracks revision 1"],
  ["rotation waits", { rotation: "daily" }, [later], "rest"],
  ["and falls due", { rotation: "hourly" }, [later], "ask-for-rotation: it rotates hourly"],
  ["unless turned off", { rotation: "hourly" }, [later, (it) => it.edit({ rotation: "never" })], "rest"],
  [
    "a repeated policy defers nothing",
    { rotation: "hourly" },
    [later, (it) => it.edit({ rotation: "hourly" })],
    "ask-for-rotation: it rotates hourly",
  ],
  [
    "an old revision expires too",
    { expires: hour },
    [revise, later],
    "expire-revision: revision 1 expired at 1970-01-01T01:00:00Z",
  ],
  ["unless put off", { expires: hour }, [later, act, (it) => it.edit({ expires: 9 * hour })], "rest"],
])("%s", (_, first, events, step) => {
  const it = staged(first);
  for (const event of events) event(it);
  expect(brief(planSecret(it.scene, id))).toBe(step);
});

test("a secret sleeps until the first of its times", () => {
  const { scene } = staged({ rotation: "daily", expires: 2 * hour });
  expect(planSecret(scene, id)).toEqual({ is: "rest", until: 2 * hour });
  const slept = { model: scene.model, now: 0, wall: hour };
  expect(planSecret(slept, id), "the steady clock stands still while the host sleeps").toMatchObject({ until: hour });
  expect(nextRotation("quarterly", Date.parse("2024-11-15T10:00:00Z"))).toBe(Date.parse("2025-02-15T10:00:00Z"));
});

test("revisions that pile up fold into one hook, which a reader without access does not get", () => {
  const it = staged();
  revise(it);
  revise(it);
  expect(it.scene.runHooks("web/0")).toEqual(["secret-changed"]);
  revise(it);
  it.revoke();
  expect(it.scene.runHooks("web/0")).toEqual([]);
});

test.each([
  ["its secret has gone", "web/0", [revise], (it) => it.scene.change(() => removeSecret(it.model, it.secret()))],
  ["its access has", "web/0", [revise], (it) => it.revoke()],
  ["its revision has", "db/0", [revise, refresh, act], (it) => it.removeRevision(1)],
  ["the secret has been rotated", "db/0", [later, act], revise],
  ["another unit leads", "db/0", [later, act], (it) => it.scene.elect("db/1")],
])("a failed hook is dropped once %s", (_, unit, events, change) => {
  const it = staged({ rotation: "hourly" });
  for (const event of events) event(it);
  it.scene.failHook(unit);
  expect(brief(planUnit(it.scene, it.scene.unit(unit)))).toMatch(/^hook: secret-/);
  change(it);
  expect(brief(planUnit(it.scene, it.scene.unit(unit)))).toMatch(/^drop-failure/);
});

test("a new leader gets the hook that is owed", () => {
  const it = staged({ rotation: "hourly" });
  for (const event of [later, act]) event(it);
  it.scene.elect("db/1");
  expect(it.scene.runHooks("db/0")).not.toContain("secret-rotate");
  expect(it.scene.runHooks("db/1", 2)).toEqual(["leader-elected", "secret-rotate"]);
});

test("without its latest revision a secret falls back, uses no number twice, and goes with the last", () => {
  const it = staged();
  revise(it);
  it.removeRevision(2);
  expect([it.secret().latest, revise(it).latest]).toEqual([1, 3]);
  it.removeRevision(1);
  it.removeRevision(1);
  expect([it.model.secrets.size, it.model.secretReaders.size]).toEqual([0, 0]);
});

test("a reader's label can pass to another secret only once the first is out of reach", () => {
  const { scene, model, secret, revoke } = staged();
  const other = scene.change((at) => addSecret(model, { id: "b".repeat(20), owner: "db", sealed: "" }, at));
  const label = (row) =>
    scene.change(() => track(model, row, "web/0", false) && setLabel(model, row, "web/0", "login"));
  label(secret());
  expect(() => label(other)).toThrow('secret with label "login" already exists');
  revoke();
  label(other);
  expect(labelled(model, "web/0", "login")).toEqual([other]);
});

test("at the limit a charm loses its oldest unused revision, and a user is refused", () => {
  const [charm, user] = [staged(), staged({ owner: modelOwner })];
  for (const it of [charm, user]) for (let held = 1; held < secretLimits.revisions; held++) revise(it);
  revise(charm);
  expect(revisionsOf(charm.model, id).slice(0, 2)).toMatchObject([{ revision: 1 }, { revision: 3 }]);
  expect(() => revise(user)).toThrow("at most 1000 revisions");
});

test("so it is when the model's secrets grow too large, until some are removed", () => {
  const sealed = "x".repeat(secretLimits.modelBytes / 4);
  const grow = ({ scene, model, secret }) => scene.change((at) => editSecret(model, secret(), { sealed }, at));
  const [charm, user] = [staged(), staged({ owner: modelOwner })];
  for (const it of [charm, user, charm, user, charm, user, charm]) grow(it);
  expect(revisionsOf(charm.model, id).map(({ revision }) => revision)).toEqual([1, 3, 4, 5]);
  expect(() => grow(user)).toThrow("at most 128 MiB of secrets");
  user.removeRevision(2);
  expect(grow(user).latest).toBe(5);
  user.scene.change(() => removeSecret(user.model, user.secret()));
  expect(user.model.counters.get("secret bytes").next).toBe(0);
});
