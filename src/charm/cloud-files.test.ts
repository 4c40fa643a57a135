import { expect, test } from "vitest";
import { cloudEntry, editCloudFile, parseClouds, parseCredentials, readPem } from "./cloud-files.ts";

function failure(read) {
  try {
    read();
  } catch (error) {
    return JSON.stringify(error);
  }
  throw new Error("it was accepted");
}

test("a cloud survives being written, with its regions in order", () => {
  const text =
    "clouds:\n  lab:\n    type: lxd\n    auth-types: certificate\n    regions: {2: {endpoint: b}, 1: }\n    config: {v: 1.10}\n";
  const { lab } = parseClouds(text, "c").clouds;
  expect(lab).toMatchObject({
    authTypes: ["certificate"],
    regions: [{ name: "2" }, { name: "1" }],
    config: { v: "1.10" },
  });
  expect(parseClouds(editCloudFile("", "c", [[["clouds", "lab"], cloudEntry(lab)]]), "c").clouds).toEqual({ lab });
});

test.each([
  ["cloud:\n  lab: {type: lxd}", /c:1:1.*did you mean \\"clouds/],
  ["lab: {type: lxd}", /c:1:1.*under a line/],
  ["clouds:\nlab: {type: lxd}", /c:2:1.*under a line/],
  ["credentials: {}", /add-credential reads/],
  ["clouds:\n  lab:\n    tpye: lxd", /c:2:3.*has no.*c:3:5.*did you mean \\"type/],
  ["clouds:\n  a/b: {type: lxd}", /valid cloud name.*"at":"c:2:3"/],
  ["grigri-format: 2", /newer-format/],
])("clouds %j are refused", (text, expected) => {
  expect(failure(() => parseClouds(text, "c"))).toMatch(expected);
});

test.each([
  "    ops:\n      auth-type: x\n      trust-token:hunter2",
  "    ops: {auth-type: x, trust-token:hunter2}",
  '    ops:\n      auth-type: x\n      trust-token: "hunter2',
  "    ops:\n      auth-type: x\n      trust-token: *hunter2",
  "    ops:\n      auth-type: x\n      trust-token: |hunter2",
  "    ops:\n      auth-type: x\n      trust-token: [hunter2]",
  "    ops:\n      auth-type: x\n      trust-token: hunter2: y",
  "    ops:\n      trust-token: hunter2",
  "    auth-type: x\n    trust-token: hunter2",
])("the fault in %j is placed, and its secret is not quoted", (body) => {
  const report = failure(() => parseCredentials(`credentials:\n  lab:\n${body}\n`, "c"));
  expect(report).toMatch(/c:\d+:\d+/);
  expect(report).not.toContain("hunter2");
});

test("an edit keeps what it does not know, spelt as it was", () => {
  const text = "credentials:\n  os:\n    a: {auth-type: userpass, password: 0123}\n  lab:\n    b: {auth-type: empty}\n";
  const { credentials } = parseCredentials(editCloudFile(text, "c", [[["credentials", "lab", "b"], undefined]]), "c");
  expect(credentials).toEqual({ os: { named: { a: { "auth-type": "userpass", password: "0123" } } } });
});

test("a token that was wrapped, and PEM text that was folded, are put together again", () => {
  const text = "credentials:\n  lab:\n    a:\n      auth-type: interactive\n      trust-token: abc\n        def\n";
  expect(parseCredentials(text, "c").credentials.lab.named.a["trust-token"]).toBe("abcdef");
  expect(readPem("-----BEGIN KEY----- ab cd -----END KEY-----")).toBe("-----BEGIN KEY-----\nabcd\n-----END KEY-----\n");
});

test("a mistyped default is pointed out", () => {
  const text = "credentials:\n  lab:\n    default-credential: Ops\n    ops: {auth-type: empty}\n";
  expect(parseCredentials(text, "c").warnings).toEqual([expect.stringMatching(/^c:3:5: .*did you mean "ops"/)]);
});
