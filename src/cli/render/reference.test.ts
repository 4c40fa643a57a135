import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../host/installation.ts";
import { catalogue } from "../catalogue.ts";
import { withReference } from "./reference.ts";

test("docs/cli.md has each command's present help", async () => {
  const page = readFileSync(packageFile("docs/cli.md"), "utf8");
  expect(page, 'run "npm run docs"').toBe(await withReference(page, catalogue));
});
