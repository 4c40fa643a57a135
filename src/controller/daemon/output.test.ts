import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openOutput, outputBytes } from "./output.ts";

test("keeps the newest output, in two bounded files", () => {
  const folder = mkdtempSync(join(tmpdir(), "grigri-output-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const note = openOutput(join(folder, "log"));
  for (let i = 0; i < 500; i++) note("x".repeat(10_000));
  note("last", new Error("a bug"));
  expect(readdirSync(folder)).toEqual(["log", "log.1"]);
  for (const file of ["log", "log.1"]) expect(statSync(join(folder, file)).size).toBeLessThan(outputBytes + 11_000);
  expect(readFileSync(join(folder, "log"), "utf8")).toMatch(/last: Error: a bug\n +at /);
});
