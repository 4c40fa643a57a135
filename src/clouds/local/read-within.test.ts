import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { mostFileBytes } from "../files.ts";
import { readWithin } from "./read-within.ts";

const host = mkdtempSync(join(tmpdir(), "grigri-"));
const root = join(host, "root");
mkdirSync(join(root, "etc"), { recursive: true });
writeFileSync(join(host, "outside"), "the host's");
writeFileSync(join(root, "etc/inside"), "the machine's");
writeFileSync(join(root, "huge"), "");
truncateSync(join(root, "huge"), mostFileBytes + 1);
execFileSync("mkfifo", [join(root, "pipe")]);
const links = { absolute: "/etc/inside", "etc/up": "../etc", out: join(host, "outside"), parent: "..", loop: "loop" };
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));

afterAll(() => rmSync(host, { recursive: true }));

test.each(["/etc/inside", "/absolute", "/etc/up/inside", "/../../etc/inside"])(
  "%s stays within the machine",
  (path) => {
    expect(readWithin(root, path)).toBe("the machine's");
  },
);

test.each(["/out", "/parent/outside", "/../outside"])("%s does not reach the host's file", (path) => {
  expect(readWithin(root, path)).toBeUndefined();
});

test.each(["/etc", "/pipe", "/loop", "/huge"])("%s is refused", (path) => {
  expect(() => readWithin(root, path)).toThrow("is not a file");
});
