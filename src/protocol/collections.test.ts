import { expect, test } from "vitest";
import * as z from "zod";
import { agentCalls } from "./agent.ts";
import { listOf, mapOf } from "./collections.ts";
import { callParams, streamParams } from "./operations.ts";

const many = (make) => Array.from({ length: 300 }, (_, index) => make(index));
const faults = (schema, value) => schema.safeParse(value, { abortEarly: true }).error?.issues ?? [];

test("a large map or list is kept whole, or refused at its first fault", () => {
  const [map, list] = [mapOf(z.string().max(3), z.int().min(0)), listOf(z.int().min(0), 300)];
  const numbers = many((index) => index);
  expect(map.parse({ ...numbers })).toEqual({ ...numbers });
  expect(list.parse(numbers)).toEqual(numbers);

  const spoilt = many((index) => 99 - index);
  expect(faults(map, { ...spoilt }).map(({ path }) => path)).toEqual([["100"]]);
  expect(faults(list, spoilt).map(({ path }) => path)).toEqual([[100]]);
  expect(faults(map, { ...numbers, long: 1 })).toMatchObject([{ code: "invalid_key" }]);
  expect(faults(list, [...numbers, 1])).toMatchObject([{ code: "too_big" }]);
});

test("a key that zod passes over neither empties a large map nor hides a fault in it", () => {
  const map = mapOf(z.string(), z.int());
  const numbers = { ...many((index) => index) };
  const odd = JSON.parse('{"__proto__": "text"}');
  expect(map.parse({ ...numbers, ...odd })).toEqual(numbers);
  expect(faults(map, { ...numbers, ...odd, last: "text" }).map(({ path }) => path)).toEqual([["last"]]);
});

const partsOf = ({ def }) =>
  [Object.values(def.shape ?? {}), def.options, def.items, def.innerType, def.element, def.valueType, def.out]
    .flat()
    .filter(Boolean);

/** The shortest value of the right type, which fails any check that a few bytes can fail. */
function least(schema) {
  const { def } = schema;
  if (def.shape) return Object.fromEntries(Object.entries(def.shape).map(([key, field]) => [key, least(field)]));
  const simple = { string: "", number: -1, boolean: true, array: [], record: {}, tuple: def.items?.map(least) };
  const [inner] = partsOf(schema);
  return simple[def.type] ?? def.values?.[0] ?? Object.values(def.entries ?? {})[0] ?? (inner && least(inner));
}

function* costly(schema, path, outer = schema) {
  const { def } = schema;
  const entry = def.element ?? def.valueType;
  for (const junk of entry ? [null, least(entry)] : []) {
    const values = many(() => junk);
    if (faults(outer, def.element ? values : { ...values }).length > 20) yield path;
  }
  for (const part of partsOf(schema)) {
    const name = Object.keys(def.shape ?? {}).find((key) => def.shape[key] === part);
    yield* costly(part, name ? `${path}.${name}` : path, part === def.out ? schema : part);
  }
}

test("no map or list in a call notes a fault for each of its entries", () => {
  expect([...costly(z.object({ plain: z.record(z.string(), z.string().min(1)) }), "")]).toEqual([".plain", ".plain"]);
  const calls = Object.entries({ ...callParams, ...streamParams, ...agentCalls });
  expect([...new Set(calls.flatMap(([name, schema]) => [...costly(schema, name)]))]).toEqual([]);
});
