import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { errorCodes } from "../base/errors.ts";
import { packageFile } from "../host/installation.ts";
import { catalogue } from "./catalogue.ts";

const page = readFileSync(packageFile("docs/troubleshooting.md"), "utf8");

test("the troubleshooting page explains every error code, and no other", () => {
  const explained = [...page.matchAll(/^### `(.+)`\n\n[^#\n]{40}/gm)].map(([, code]) => code);
  expect(explained).toEqual(errorCodes);
});

test("it names only commands that exist", () => {
  const commands = Object.values(catalogue).flatMap(Object.keys);
  const named = [...page.matchAll(/`grigri ([\w-]+)/g)].map(([, name]) => name);
  expect(commands).toEqual(expect.arrayContaining(named));
  expect(named).toContain("doctor");
});
