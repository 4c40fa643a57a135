import { expect, test } from "vitest";
import { learntAddresses } from "./addresses.ts";

const [a, b, c, own] = ["10.0.0.1:17070", "10.0.0.2:17070", "[fd00::3]:17070", "127.0.0.1:17070"];

test.for([
  { name: "learns new members", known: [a], told: [a, b, c], next: [a, b, c] },
  { name: "forgets a removed one, and tries the owner first", known: [a, b, c], told: [c, b], next: [c, b] },
  { name: "writes nothing if nothing is new", known: [a, b], told: [a, b], next: undefined },
  { name: "keeps to a tunnel", known: ["127.0.0.1:9000"], told: [a, b], next: undefined },
  { name: "keeps a name that a user gave", known: ["lb.test:443", a], told: [b, a], next: ["lb.test:443", b, a] },
  { name: "leaves out another host's loopback", known: [a], told: [own, a, b], next: [a, b] },
  { name: "ignores what is no address", known: [a], told: [a, "\u001b[2J:1", "x"], next: undefined },
])("$name", ({ known, told, next }) => {
  expect(learntAddresses(known, told.join(" "))).toEqual(next);
});
