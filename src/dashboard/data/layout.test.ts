import fc from "fast-check";
import { expect, test } from "vitest";
import { arrange, mostRouted } from "./layout.ts";

const box = { widthOf: (name) => 100 + 10 * name.length, height: 40 };
const namesUpTo = (count) => Array.from({ length: count }, (_, i) => (i === 0 ? "constructor" : `app${i}`));
const chain = (names) => names.slice(1).map((to, i) => ({ from: names[i], to }));

function expectTidy(names, links, room) {
  const { boxes, lines, width, height } = arrange(names, links, box, room);
  expect(boxes.map(({ name }) => name).sort()).toEqual(names.toSorted());
  expect(lines).toHaveLength(links.length);
  const covers = (a, b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < box.height;
  const isInside = (a) => a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + box.height <= height;
  expect(boxes.filter((a) => !isInside(a) || boxes.some((b) => covers(a, b)))).toEqual([]);
  for (const { from, to, points } of lines) {
    const touches = ({ x, y }, name) => {
      const at = boxes.find((each) => each.name === name);
      return x >= at.x && x <= at.x + at.width && y >= at.y && y <= at.y + box.height;
    };
    expect([touches(points[0], from), touches(points.at(-1), to)]).toEqual([true, true]);
  }
  return width;
}

test("whatever the relations, no box covers another, and each line joins its own two", () => {
  const names = namesUpTo(12);
  const pairs = fc.uniqueArray(fc.shuffledSubarray(names, { minLength: 2, maxLength: 2 }), {
    selector: (pair) => pair.toSorted().join(),
    maxLength: 20,
  });
  fc.assert(
    fc.property(pairs, fc.constantFrom(300, 1200), (all, room) => {
      expectTidy(
        names,
        all.map(([from, to]) => ({ from, to })),
        room,
      );
    }),
    { numRuns: 30 },
  );
});

test.each([
  { name: "a long chain runs down the page", count: 20 },
  { name: "a group too large to route is a grid", count: mostRouted.boxes + 1 },
])("$name", ({ count }) => {
  const names = namesUpTo(count);
  expect(expectTidy(names, chain(names), 1000)).toBeLessThanOrEqual(1000);
});
