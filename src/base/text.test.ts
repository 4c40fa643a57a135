import { expect, test } from "vitest";
import { cut } from "./text.ts";

test.each([
  ["abcde", "abcde"],
  ["abcdef", "abcd…"],
  ["abc🧗d", "abc…"],
  ["ab🧗cd", "ab🧗…"],
])("%s is cut to %s", (text, shown) => {
  expect(cut(text, 5, "…")).toBe(shown);
});
