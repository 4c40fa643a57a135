import { expect, test } from "vitest";
import { secretNotFound } from "../../base/secrets.ts";
import { agentCalls } from "../../protocol/agent.ts";
import { secretWrites } from "../../protocol/secrets.ts";
import { Secrets } from "../secrets.ts";
import { sampleRun } from "../testing/samples.ts";
import { HookContext } from "./context.ts";
import { callTool } from "./index.ts";

const model = "01234567-0123-4123-8123-0123456789ab";
const [old, fresh, unknown] = ["a", "0", "c"].map((digit) => digit.repeat(20));
const relations = [{ id: 3, endpoint: "db", peer: false, remoteApplication: "db", units: [], broken: false }];
const files = {
  "map.yaml": "word: 1.10\nblob#base64: aGk=",
  "bad.yaml": "word: [hunter2]",
  "comment.yaml": "word: #hunter2",
  bytes: Buffer.from([255, 0]),
};

/** A leader whose application has one secret, labelled `kept`. */
async function hook(script) {
  const secrets = new Secrets();
  const answers = {
    "own-secrets": () => ({ leader: true, secrets: { [old]: { revision: 4, label: "kept", owner: "application" } } }),
    "seal-secret": () => "sealed",
    "read-secret"({ id, label }) {
      if (id ? id !== old : label !== "kept") throw secretNotFound(id ?? label);
      return { id: old, content: { word: btoa("stored") } };
    },
  };
  const context = new HookContext(sampleRun({ relations }), {
    model,
    secrets,
    controller: { call: async (name, params) => answers[name](agentCalls[name].parse(params)) },
    random: { hex: (bytes) => "00".repeat(bytes) },
    clock: { now: () => 0 },
  });
  const io = { readFile: async (path, encoding) => Buffer.from(files[path]).toString(encoding) };
  let result = null;
  for (const [name, ...args] of script.split("; ").map((line) => `secret-${line}`.split(" "))) {
    expect(result?.stderr ?? "").toBe("");
    result = await callTool(context, name, args, io);
  }
  const said = (result.code === 0 ? result.stdout : `${result.code} ${result.stderr}`).trimEnd();
  return { said, secrets, writes: secretWrites.parse(context.writes().secrets ?? []) };
}

test.each([
  ["add word=a", `secret://${model}/${fresh}`],
  [`add word=a=b more#base64=aGk=; get ${fresh}`, "more: hi\nword: a=b"],
  [`add --file map.yaml blob=wins; get secret:${fresh} --format=json`, '{"blob":"wins","word":"1.10"}'],
  [`add blob#file=bytes; get ${fresh} blob#base64`, "/wA="],
  [`add word=a --label new; set ${fresh} word=b; get --label new word`, "b"],
  [`add word=a; get ${fresh} --label new; get --label new word`, "a"],
  ["add word=a --owner unit; ids", `${fresh}\n${old}`],
  [`remove ${old}; ids --format=json`, "[]"],
  [`remove ${old}; add word=a --label kept; get --label kept word`, "a"],
  [`set ${old} word=new; get ${old} word`, "stored"],
  [`set ${old} word=new; get --label kept word --peek`, "new"],
  [`set ${old} word=new; get ${old} --refresh; get ${old} word`, "new"],
  [`set ${old} --label new; get ${old} --label kept; get --label new word`, "stored"],
  [
    `set ${old} --description text; set ${old} --rotate daily --expire 2020-01-01T00:00:00; info-get --label kept --format=json`,
    `{"${old}":{"revision":4,"label":"kept","owner":"application","description":"text","rotation":"daily","expiry":"2020-01-01T00:00:00Z"}}`,
  ],
  [`set ${unknown} word=a; revoke ${unknown} -r 3; remove ${unknown}`, ""],

  [`set ${unknown} word=a; get ${unknown} --peek`, `1 ERROR secret "${unknown}" not found`],
  [`set ${old} --label new; get --label kept`, '1 ERROR secret "kept" not found'],
  [`remove ${old}; get ${old}`, `1 ERROR secret "${old}" not found`],
  [`add word=a; remove ${fresh} --revision 1; info-get ${fresh}`, `1 ERROR secret "${fresh}" not found`],
  [`grant ${unknown} -r 3`, `1 ERROR secret "${unknown}" not found`],
  [`get secret://${"0".repeat(36)}/${old}`, expect.stringMatching(/^1 .* not found$/)],
  [`get ${old} other`, '1 ERROR secret key value "other" not found'],
  ["add word=a --label kept", '1 ERROR secret with label "kept" already exists'],
  ["add", "2 ERROR missing secret value or filename"],
  ["add word=a hunter2", "2 ERROR key value 2 not valid: expected KEY=VALUE"],
  ["add aHVudGVyMg==", "2 ERROR key value 1 not valid: expected KEY=VALUE"],
  ["add --file bad.yaml", expect.stringMatching(/^(?!.*hunter2)1 .*bad.yaml:1/)],
  ["add --file comment.yaml", '1 ERROR comment.yaml:1:1: "word" has no value'],
  ["set word=hunter2", "2 ERROR missing secret URI"],
  ["add ab=c", '2 ERROR key "ab" not valid'],
  ["add word#base64=*", '2 ERROR the value of key "word" is not base64'],
  ["add word=a --rotate often", '2 ERROR rotate policy "often" not valid'],
  ["add word=a --owner me", '2 ERROR secret owner "me" not valid'],
  ["add word=a --expire -1h", '2 ERROR expire time or duration "-1h" not valid'],
  ["add word=a --expire 2025-02-30T00:00:00Z", expect.stringMatching(/^2 .* not valid$/)],
  ["add word=a --expire 999999999h", expect.stringMatching(/^2 .* not valid$/)],
  ["get", "2 ERROR require either a secret URI or label"],
  ["get secret:x", '2 ERROR secret URI "secret:x" not valid'],
  [`get ${old} --peek --refresh`, "2 ERROR specify one of --peek or --refresh but not both"],
  [`info-get ${old} --label kept`, "2 ERROR specify either a secret URI or label but not both"],
  [`grant ${old} -r 9`, '2 ERROR invalid value "9" for option -r: relation not found'],
  [`grant ${old} -r 3 --unit web/0`, '2 ERROR cannot specify unit "web/0" in relation to application "db"'],
  [`revoke ${old} --app db --unit db/0`, "2 ERROR specify either application or unit"],
  [`remove ${old} --revision 0`, expect.stringMatching(/^2 .*--revision/)],
])("secret-%s", async (script, said) => {
  expect((await hook(script)).said).toEqual(said);
});

test.each([
  [
    `set ${old} word=a --expire 1h; set ${old} --owner unit --label x`,
    { sealed: "sealed", expires: 3_600_000, label: "x" },
  ],
  [`set ${old} --expire 1970-01-01T02:00:00.250000+02:00`, { expires: 250 }],
  [`grant ${old} -r 3; revoke ${old} -r db:3`, { access: [{ allow: false, target: "db", relation: 3 }] }],
  [`revoke ${old} --app db`, { access: [{ allow: false, target: "db", relation: null }] }],
  [`remove ${old} --revision 1; remove ${old} --revision 2`, { remove: [1, 2] }],
])("secret-%s is one write, with no content in clear", async (script, write) => {
  expect((await hook(script)).writes).toEqual([{ id: old, ...write }]);
});

test("content over the limit is refused", async () => {
  expect((await hook(`add word=${"x".repeat(750_001)}`)).said).toMatch(/^1 ERROR secret content too large: 1000008 /);
});

test("what a hook reads or writes is hidden, but for short values under harmless keys", async () => {
  const { secrets } = await hook(`get ${old}; add password=it's port=80`);
  expect(secrets.mask(`stored ${btoa("stored")} 'it'\\''s' on 80`)).toBe("[hidden] [hidden] '[hidden]' on 80");
  expect(secrets.maskPasswords("it's stored")).toBe("it's stored");
  secrets.addContent({ user: btoa("operator"), password: btoa("hunter2"), "next-token": btoa("ter2000") });
  expect(secrets.maskPasswords("operator hunter2000")).toBe("operator [hidden]");
  expect(secrets.mask("++ secret-add --label=x 'word=not yet' more=seen")).toBe(
    "++ secret-add --label=x 'word=[hidden]",
  );
});
