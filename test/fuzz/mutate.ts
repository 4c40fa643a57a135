/** Ways to spoil a sound input. Each is decided by the chance that it is given. */
import fc from "fast-check";
import type { Chance } from "../sim/scheduler.ts";

/** Names that an object has already, and characters that mean something to one of the readers. */
const words = [
  ..."__proto__ constructor prototype toString valueOf hasOwnProperty length then".split(" "),
  ..."0 -1 007 1.5 0x10 1e999 .inf .nan 65536 999999999 9007199254740993 null ~ true .. ../ ** $(x) $& %zz %00".split(
    " ",
  ),
  ..."&a *a <<: !!binary --- ... |+ >- {{ [[ \\u0000 -----BEGIN -- --=".split(" "),
  ..."/\\:,;=@#%?*.-_+^!|\"'`[]{}() \t\n\r\0\x1b\u00a0\u2028\ufeffé😀",
  "\ud800",
  "\udc00",
  "",
];
const numbers = [0, -1, 1, 2, 1.5, 10_001, 65_536, 2 ** 31, 8.7e15, -8.7e15, 2 ** 53, 1e308];

export const pick = <T>(chance: Chance, choices: readonly T[]): T => chance.pick(choices) as T;

function generated<T>(chance: Chance, arbitrary: fc.Arbitrary<T>): T {
  return fc.sample(arbitrary, { seed: chance.between(0, 2 ** 30), numRuns: 1 })[0] as T;
}

/** `most` is the length that a part may be repeated to. It shows up whatever takes more than linear time. */
export function spoilText(chance: Chance, sound: string, most = 200_000): string {
  if (chance.happens(0.03)) return generated(chance, fc.string({ unit: "binary" }));
  let text = sound;
  for (let edits = chance.between(1, 3); edits > 0; edits--) {
    const from = chance.between(0, text.length);
    const to = Math.min(text.length, from + pick(chance, [0, 1, 1, 2, 4, 16]));
    const part = chance.happens(0.5) ? text.slice(from, to) : pick(chance, words);
    const repeated = (): string => part.repeat(Math.floor(most / (part.length || 1)));
    const kind = chance.fraction();
    if (kind < (text.length < 100 ? 0.03 : 0.006)) return text.slice(0, from) + repeated() + text.slice(from);
    if (kind < 0.08) text = text.slice(0, from);
    else if (kind < 0.4) text = text.replace(pick(chance, text.match(/[\w.-]+/g) ?? [""]), () => pick(chance, words));
    else text = text.slice(0, from) + pick(chance, [part, part + part, ""]) + text.slice(to);
  }
  return text;
}

export function spoilBytes(chance: Chance, sound: Buffer): Buffer {
  const bytes = Buffer.from(sound);
  if (chance.happens(0.1)) return bytes.subarray(0, chance.between(0, bytes.length));
  for (let edits = chance.between(1, 4); edits > 0; edits--) {
    const at = chance.between(0, bytes.length - 1);
    const end = Math.min(bytes.length, at + pick(chance, [1, 1, 2, 4]));
    bytes.fill(pick(chance, [0, 1, 0x2f, 0x7f, 0x80, 0xff, chance.between(0, 255)]), at, end);
  }
  return bytes;
}

/** Stand for what `JSON.stringify` could not write, or would take long to. */
const stretches = {
  "<deep list>": () => "[".repeat(20_000) + "]".repeat(20_000),
  "<deep map>": () => `${'{"a":'.repeat(3000)}1${"}".repeat(3000)}`,
  "<wide list>": () => `[${"{},".repeat(20_000)}{}]`,
};

export function toJson(value: unknown): string {
  return (JSON.stringify(value) ?? "").replaceAll(/"(<\w+ \w+>)"/g, (all, name) => stretches[name]?.() ?? all);
}

function anyValue(chance: Chance): unknown {
  const kind = chance.fraction();
  if (kind < 0.06) return pick(chance, Object.keys(stretches));
  if (kind < 0.3) return pick(chance, numbers);
  if (kind < 0.6) return pick(chance, words);
  if (kind < 0.8) return pick(chance, [null, true, [], {}, [[]], [null], { toString: 1, valueOf: 1 }]);
  return generated(chance, fc.jsonValue({ maxDepth: 2 }));
}

/** Changes one place in a JSON value. `copies` is how many times an entry may be repeated. */
export function spoilValue(chance: Chance, sound: unknown, copies = 2000): unknown {
  if (typeof sound === "string" && chance.happens(0.7))
    return spoilText(chance, sound, pick(chance, [250, 4000, 200_000]));
  if (typeof sound === "number" && chance.happens(0.7)) return pick(chance, numbers);
  const entries = typeof sound === "object" && sound !== null ? Object.entries(sound) : [];
  if (entries.length === 0 || chance.happens(0.04)) return anyValue(chance);
  const at = chance.between(0, entries.length - 1);
  const [key, value] = entries[at] as [string, unknown];
  const kind = chance.fraction();
  if (kind < 0.05) entries.splice(at, 1);
  else if (kind < 0.12) entries[at] = [chance.happens(0.5) ? pick(chance, words) : spoilText(chance, key, 4000), value];
  else if (kind < 0.15) {
    const times = chance.happens(0.08) ? Math.min(copies, 2e5 / toJson(value).length) : 2;
    for (let copy = 0; copy < times; copy++) entries.push([`${key}${copy}`, value]);
  } else entries[at] = [key, spoilValue(chance, value, copies)];
  return Array.isArray(sound) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
}
