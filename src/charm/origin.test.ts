import fc from "fast-check";
import { expect, test } from "vitest";
import { refusalOf, seeded } from "../../test/support/charm-fixtures.ts";
import { parseChannel, parseStoreName } from "./origin.ts";

test.each([
  ["edge", "edge"],
  ["1.30", "1.30/stable"],
  ["2024.1/beta", "2024.1/beta"],
  ["edge/fix", "edge/fix"],
  ["latest/edge/fix", "latest/edge/fix"],
])("the channel %s is %s", (text, channel) => expect(parseChannel(text)).toBe(channel));

test.each(["", "14/", "/stable", "14/fix", "a/stable/b/c", "a b"])("%j is not a channel", (text) =>
  expect(refusalOf(() => parseChannel(text))).toContain("is not a channel"),
);

test.each([
  ["k8s-worker", { name: "k8s-worker", legacy: false }],
  ["ch:arm64/jammy/db-7", { name: "db", architecture: "arm64", base: "ubuntu@22.04", revision: 7, legacy: false }],
  ["cs:~team/xenial/db-12", { name: "team-db", base: "ubuntu@16.04", revision: 12, legacy: true }],
  ["cs:bundle/stack", { name: "stack", legacy: true }],
  ["jammy", { name: "jammy", legacy: false }],
])("reads the name %s", (text, name) => expect(parseStoreName(text)).toEqual(name));

test.each(["ch:", "Db", "charms/db", "~team/db", "db.charm", "local:db"])("%j is not a name", (text) =>
  expect(refusalOf(() => parseStoreName(text))).toContain("a path starts with ./ or /"),
);

test("what is accepted is safe in a URL, and reads the same again", () => {
  const part = fc.constantFrom("ch:", "cs:", "~", "/", "-", ".", "?", " ", "1", "db", "edge", "noble", "amd64");
  const property = fc.property(fc.string({ unit: part, maxLength: 6 }), (text) => {
    if (refusalOf(() => parseChannel(text)) === "accepted")
      expect(parseChannel(parseChannel(text))).toBe(parseChannel(text));
    if (refusalOf(() => parseStoreName(text)) !== "accepted") return;
    const { name } = parseStoreName(text);
    expect([encodeURIComponent(name), parseStoreName(name).name]).toEqual([name, name]);
  });
  fc.assert(property, seeded);
});
