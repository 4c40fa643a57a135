import { expect, test } from "vitest";
import { cli } from "./run.fixture.ts";

test("history prints who, what and why, with no escapes", async () => {
  const history = [
    { time: 0, source: "user", by: "ann", entities: ["a"], what: 'Changed port of "a"', why: "config" },
    { time: 1000, source: "charm", by: "a/0", entities: ["a/0"], what: "unit a/0: blocked", why: "no\x1b[2J\ndb" },
  ];
  const { grigri, sent } = await cli({ history });
  expect((await grigri("history a --utc --since 1970-01-01T00:00Z --until 1970-01-01T02:00+01:00")).stdout).toBe(
    `Time                  By        Event
1970-01-01 00:00:00Z  user ann  Changed port of "a" (config)
1970-01-01 00:00:01Z  charm     unit a/0: blocked: no db
`,
  );
  expect(sent("history")).toMatchObject([{ entities: ["a"], since: 0, until: 3_600_000, last: 20_000 }]);
});

test.each([
  ["--since 2024-02-30", "is not a time"],
  ["--since yesterday", "is not a time"],
  ["--since 1h --until 1d2h", "--since is later than --until"],
  ["Web*", "is not the name of"],
])("history %s is refused", async (words, message) => {
  const { grigri } = await cli();
  expect(await grigri(`history ${words}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
