import { chownSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../client/stand-in.fixture.ts";
import { localSettings, openLocalCloud, prepareLocal } from "./index.ts";

test("a bootstrap leaves alone the image of a machine that an earlier controller released", async () => {
  const folder = temporaryFolder();
  for (const path of ["image/usr", "machines/kept"]) mkdirSync(join(folder, path), { recursive: true });
  const probe = { isolation: "namespaces", image: { path: folder, isNamed: false } };
  await expect(prepareLocal(probe, folder, () => {})).rejects.toMatchObject({ code: "conflict" });
  expect(existsSync(join(folder, "image/usr"))).toBe(true);
});

test.runIf(process.getuid() === 0)("root does not run another user's namespace machines", () => {
  const folder = temporaryFolder();
  chownSync(folder, 61_000, 61_000);
  const settings = localSettings({ folder, socketFolder: folder, isolation: "namespaces", hide: [] });
  expect(() => openLocalCloud(settings)).toThrow("belong to user 61000");
});
