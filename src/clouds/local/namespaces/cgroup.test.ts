import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Cgroups } from "./cgroup.ts";

test.each([
  { enabled: "", limits: [], files: {} },
  { enabled: "cpuset memory pids", limits: ["mem"], files: { "memory.max": "512M" } },
  { enabled: "cpu memory", limits: ["cores", "mem"], files: { "cpu.max": "200000 100000", "memory.max": "512M" } },
])("with the controllers '$enabled', claims and sets $limits", ({ enabled, limits, files }) => {
  const root = mkdtempSync(join(tmpdir(), "grigri-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFileSync(join(root, "cgroup.subtree_control"), `${enabled}\n`);
  const cgroups = new Cgroups(root);
  cgroups.create("/machine", { mem: 512, cores: 2 });

  const path = cgroups.pathOf("/machine");
  const written = readdirSync(path).map((file) => [file, readFileSync(join(path, file), "utf8")]);
  expect(cgroups.limits()).toEqual(limits);
  expect(Object.fromEntries(written)).toEqual(files);
});
