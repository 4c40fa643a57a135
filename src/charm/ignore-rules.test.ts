import { expect, test } from "vitest";
import { ignoreRules } from "./ignore-rules.ts";

test.each([
  { rules: "", ignored: [".git/", "a/__pycache__/", "build/", "w.charm"], kept: ["a/build/", "build", "revision"] },
  { rules: "*.py[co]  \n# x\n!keep.pyc", ignored: ["a.pyc", "d/b.pyo"], kept: ["a.py", "# x", "d/keep.pyc"] },
  { rules: "/tests\ndocs/*.md", ignored: ["tests", "docs/a.md"], kept: ["a/tests", "docs/b/a.md", "a/docs/a.md"] },
  { rules: "a/**/z\nlog/**", ignored: ["a/z", "a/b/c/z", "log/x"], kept: ["log/", "z"] },
  { rules: "\\#?\n[!a-c]x\n!/build/", ignored: ["#1", "dx"], kept: ["#", "bx", "build/"] },
  { rules: `${"*a".repeat(50)}b`, ignored: [`${"a".repeat(200)}b`], kept: ["a".repeat(200)] },
])("rules $rules", ({ rules, ignored, kept }) => {
  const isIgnored = ignoreRules(rules);
  expect([...ignored, ...kept].filter((path) => isIgnored(path.replace(/\/$/, ""), path.endsWith("/")))).toEqual(
    ignored,
  );
});
