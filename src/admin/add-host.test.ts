import { expect, test } from "vitest";
import { diagnose } from "./add-host.ts";

const miss = (address: string) => `cannot fetch node from the controller at ${address}; trying again\n`;
const crash = "grigri-agent.service: Main process exited, code=exited, status=126/n/a\n";

test.each([
  { name: "addresses that fail before one works", log: miss("a:1") + miss("b:1") + miss("c:1"), says: undefined },
  { name: "every address failing", log: (miss("a:1") + miss("b:1")).repeat(3), says: "controller at a:1 or b:1" },
  { name: "an agent that cannot run", log: crash.repeat(3), says: "keeps stopping" },
  { name: "a long silence", log: "", waitedMs: 600_000, says: "did not arrive within 10m" },
])("a host's journal with $name", ({ log, waitedMs = 0, says }) => {
  expect(diagnose("db", log, waitedMs)?.message).toEqual(says && expect.stringContaining(says));
});
