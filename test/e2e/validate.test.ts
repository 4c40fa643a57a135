import { existsSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "./harness/sandbox.ts";

test("validate needs no controller, keeps warnings out of its JSON, and fails with the place of a fault", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => rmSync(sandbox.folder, { recursive: true }));
  const bundle = sandbox.write("my site/bundle.yaml", "\uFEFFapplications:\r\n  db: {charm: db, channel: 1.30}\r\n");
  const attempt = (overlay) =>
    sandbox.attempt(["validate", bundle, "--overlay", sandbox.write("o.yaml", overlay), "--format", "json"]);

  const sound = await attempt("applications: {db: {num_units: 2, offers: {o: {endpoints: [db]}}}}");
  expect(sound).toMatchObject({ status: 0, stderr: expect.stringMatching(/^WARNING .*o.yaml:1:35: "offers"/) });
  expect(JSON.parse(sound.stdout)).toEqual({
    applications: { db: { charm: "db", channel: "1.30", num_units: 2, offers: { o: { endpoints: ["db"] } } } },
    machines: {},
    relations: [],
  });

  const faulty = await attempt("applications:\n\tdb:");
  expect(faulty).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("o.yaml:2:1: a tab") });
  expect(existsSync(sandbox.data)).toBe(false);
});
