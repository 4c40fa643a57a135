/** Any bundle over any other: every form of placement, against an empty model and against a used one. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyBundle, planBundle } from "../../src/client/bundles.ts";
import { seeded } from "../support/charm-fixtures.ts";
import { openDesk, summary } from "./bundle-desk.ts";

const placement = fc.tuple(fc.constantFrom("", "", "lxd:"), fc.nat(20));
const placements = fc.array(placement, { maxLength: 3 });

/** A unit may go on a listed machine, on a new one, or with any unit before it, so that there is no cycle. */
function bundleOf(lists) {
  const targets = ["new", "0", "1", "2"];
  const applications = {};
  const machines = {};
  for (const [index, list] of lists.entries()) {
    const name = "abc"[index];
    const to = list.map(([container, pick], unit) => {
      const target = targets[pick % targets.length];
      if (/^\d/.test(target)) machines[target] = { annotations: { rack: target } };
      targets.push(`${name}/${unit}`);
      return container + target;
    });
    applications[name] = { charm: "./app", num_units: to.length, to };
  }
  return { applications, machines };
}

const bundle = fc.array(placements, { minLength: 1, maxLength: 3 }).map(bundleOf);

test("each bundle gets its units, as its plan says, and then has nothing left to change", async () => {
  const property = fc.asyncProperty(bundle, bundle, async (first, second) => {
    const desk = await openDesk();
    const { units, machines } = desk.model();
    const alive = (table) => table.all().filter(({ life }) => life === "alive");
    const rows = () => [
      ...alive(units).map(({ name }) => `unit ${name}`),
      ...alive(machines).map(({ id }) => `machine ${id}`),
    ];
    for (const wanted of [first, second]) {
      const prepared = await desk.prepare(JSON.stringify(wanted), { prune: true });
      const { id, changes } = await planBundle(desk.connection, prepared);
      const expected = new Set(rows());
      for (const { action, kind, name } of changes.filter(({ kind }) => ["unit", "machine"].includes(kind)))
        expected[action === "remove" ? "delete" : "add"](`${kind} ${name}`);
      await applyBundle(desk.connection, prepared, id);
      expect(new Set(rows())).toEqual(expected);
      for (const [name, { num_units }] of Object.entries(wanted.applications))
        expect(alive(units).filter(({ application }) => application === name)).toHaveLength(num_units);

      const again = await planBundle(desk.connection, prepared);
      expect(summary(again)).toEqual([]);
      if (wanted === first) expect(again.warnings, "all is where the bundle puts it").toEqual([]);
    }
  });
  await fc.assert(property, { ...seeded, numRuns: 45 });
});
