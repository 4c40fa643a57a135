import { expect, test } from "vitest";
import { findReply } from "./shapes.ts";

test("only an empty list says that a search found nothing", () => {
  const replies = [{ results: [] }, {}, { results: null }, { results: [null] }];
  expect(replies.map((reply) => findReply.safeParse(reply).success)).toEqual([true, false, false, false]);
});
