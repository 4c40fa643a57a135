import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownSources } from "./namespaces/image-maker.ts";
import { topmostOwned } from "./namespaces/user-cgroups.ts";
import { rangeLacks } from "./needs.ts";

test.each([
  { name: "a range by name", text: "ann:100000:65536\n", fix: undefined },
  { name: "a range by number", text: "bob:100000:65536\n1000:165536:65536", fix: undefined },
  { name: "an empty file", text: "", fix: "usermod --add-subuids 100000-165535 ann" },
  { name: "only others' ranges", text: "anna:100000:65536\n", fix: "usermod --add-subuids 165536-231071 ann" },
  { name: "a short first range", text: "ann:100000:10\nann:200000:65536\n", fix: '"ann:265536:65536"' },
])("subordinate ids: $name", ({ text, fix }) => {
  const lacks = rangeLacks({ username: "ann", uid: 1000 }, text, "ann:100000:65536");
  expect(lacks.map(({ hint }) => hint)).toEqual(fix ? [expect.stringContaining(fix)] : []);
});

test.each([
  {
    distribution: "debian",
    codename: "bookworm",
    targets: [
      "Debian bookworm http://mirror.example/debian/ stable main",
      "Debian bookworm http://mirror.example/debian/ stable main",
      "Debian bookworm-security mirror+file:/etc/apt/mirrors/s.list/ bookworm-security main",
      "Debian Backports bookworm-backports http://mirror.example/debian/ bookworm-backports main",
      "Debian sid http://mirror.example/debian/ sid main",
      "Vendor bookworm https://vendor.example/ bookworm main",
    ],
    sources: [
      "deb http://mirror.example/debian/ stable main",
      "deb mirror+file:/etc/apt/mirrors/s.list/ bookworm-security main",
    ],
  },
  {
    distribution: "ubuntu",
    codename: "noble",
    targets: ["noble", "noble-updates", "noble-proposed"].map(
      (suite) => `Ubuntu noble http://u.example/ ${suite} main`,
    ),
    sources: ["deb http://u.example/ noble main", "deb http://u.example/ noble-updates main"],
  },
])("an image of $distribution takes only the release's own sources", ({ distribution, codename, targets, sources }) => {
  expect(ownSources(targets.join("\n"), distribution, codename)).toEqual(sources);
});

test("machines go under the topmost cgroup that the user may write to", () => {
  const root = mkdtempSync(join(tmpdir(), "grigri-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "a/b/c"), { recursive: true });
  for (const path of ["a/b", "a/b/c"]) writeFileSync(join(root, path, "cgroup.procs"), "");
  expect(topmostOwned(root, "/a/b/c", process.getuid())).toBe(join(root, "a/b"));
  expect(topmostOwned(root, "/a/b/c", process.getuid() + 1)).toBeUndefined();
});
