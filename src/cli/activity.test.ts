import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { withActivity } from "./activity.ts";

test("off a terminal, a wait that never changes shows within 2 s, and at least every 5 s after", async () => {
  vi.useFakeTimers();
  const shownAt = [];
  const startedAt = Date.now();
  const stderr = vi.spyOn(process.stderr, "write").mockImplementation((text) => {
    if (`${text}`.includes("machine 0: deleting")) shownAt.push(Date.now() - startedAt);
    return true;
  });
  onTestFinished(() => {
    stderr.mockRestore();
    vi.useRealTimers();
  });
  const work = async ({ progress }) => {
    progress({ unmet: [{ subject: "machine 0", reason: "deleting" }], total: 1 });
    await vi.advanceTimersByTimeAsync(60_000);
  };
  await withActivity("Destroying", work, false);

  const [first, ...gaps] = [...shownAt, 60_000].map((at, index) => at - (shownAt[index - 1] ?? 0));
  expect(first).toBeLessThanOrEqual(2000);
  expect(Math.max(...gaps)).toBeLessThanOrEqual(5000);
});

test("a terminal that has no size gets plain lines", async () => {
  const stderr = new PassThrough({ encoding: "utf8" });
  vi.spyOn(process, "stderr", "get").mockReturnValue(Object.assign(stderr, { isTTY: true, rows: 0, columns: 0 }));
  vi.stubEnv("TERM", "xterm").useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs().restoreAllMocks());
  await withActivity("Destroying", () => vi.advanceTimersByTimeAsync(2000));
  expect(stderr.read()).toBe("Destroying (1s)\n");
});
