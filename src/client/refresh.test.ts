import { expect, test } from "vitest";
import { nextChannel } from "./refresh.ts";

test.each([
  { followed: "14/stable", asked: undefined, next: "14/stable" },
  { followed: "14/stable", asked: "edge", next: "14/edge" },
  { followed: "14/edge", asked: "16", next: "16/stable" },
  { followed: undefined, asked: "beta", next: "beta" },
])("following $followed, --channel $asked means $next", ({ followed, asked, next }) => {
  expect(nextChannel(followed, asked)).toBe(next);
});
