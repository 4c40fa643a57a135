import { expect, test } from "vitest";
import { cli } from "../run.fixture.ts";

const names = {
  application: ["db", "web"],
  unit: ["web/0", "web/1"],
  machine: ["0"],
  action: ["backup", "two words", "$HOME", "a*"],
  option: ["port"],
};

async function complete(line, answer = ({ kinds }) => ({ result: kinds.flatMap((kind) => names[kind]) })) {
  const { grigri, sent } = await cli({ "entity-names": answer });
  const { code, stdout, stderr } = await grigri("completion bash --suggest", `${line.replaceAll(" ", "\n")}\n`);
  expect([code, stderr]).toEqual([0, ""]);
  return { found: stdout.split("\n").filter(Boolean).join(" "), sent: sent("entity-names") };
}

test.each([
  ["hist", "history"],
  ["relat", "relate"],
  ["help expo", "expose export-bundle"],
  ["history --s", "--since"],
  ["history --format ", "tabular json yaml"],
  ["history --format=j", "--format=json"],
  ["history --utc -n 3 w", "web web/0 web/1"],
  ["completion ", "bash zsh fish"],
  ["status -m ", "shop"],
  ["status -m d", "dev:"],
  ["switch dev:", "dev:shop"],
  ["destroy-controller ", "dev"],
  ["expose ", "db web"],
  ["expose web ", ""],
  ["config web ", "port"],
  ["remove-machine 1 ", "0"],
  ["run ", "web/0 web/1"],
  ["run web/0 ", "web/0 web/1 backup"],
  ["run web/0 backup ", ""],
  ["exec --unit web/0,web/1", "web/0,web/1"],
  ["deploy ./", "<files>"],
  ["no-such-command ", ""],
])("'%s' completes to '%s'", async (line, found) => {
  expect((await complete(line)).found).toBe(found);
});

test.each(["-m other", "--model=other", "-mother"])("names come from the model of %s", async (flag) => {
  expect((await complete(`show-action ${flag} web b`)).sent).toEqual([
    { model: "other", kinds: ["action"], of: "web", prefix: "b" },
  ]);
});

test("a refusal is silent", async () => {
  expect((await complete("expose ", () => ({ error: { code: "unauthorized", message: "no" } }))).found).toBe("");
});
