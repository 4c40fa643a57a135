import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isRootless } from "../user-namespace.ts";
import { ImageFiles } from "./image.ts";

test.runIf(!isRootless())("a cloud with no copy of its image unpacks one, and then needs no tarball", async () => {
  const scratch = mkdtempSync(join(tmpdir(), "grigri-test-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const [cloud, tarball] = [join(scratch, "cloud"), join(scratch, "a:b.tar")];
  mkdirSync(join(cloud, "image.new/cut-short"), { recursive: true });
  writeFileSync(join(scratch, "file"), "");
  execFileSync("tar", ["-cf", tarball, "-C", scratch, "file"]);
  const files = new ImageFiles(cloud, tarball);

  await files.ensure();
  rmSync(tarball);
  await files.ensure();
  expect(readdirSync(cloud, { recursive: true })).toEqual(["image", "image/file"]);

  await files.remove();
  expect(readdirSync(cloud)).toEqual([]);
  await expect(files.ensure()).rejects.toMatchObject({
    code: "cloud-refused",
    message: expect.stringContaining(tarball),
  });
});
