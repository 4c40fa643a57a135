import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { describeLocal } from "./harness/suite.ts";

const hook = `#!/bin/sh
set -eux
case $JUJU_HOOK_NAME in config-changed | secret-changed) ;; *) exit 0 ;; esac
uri=$(config-get login)
[ -n "$uri" ] || exit 0
secret-get "$uri" password --label login --refresh >/dev/null || exit 0
word=$(secret-get --label login password)
echo "read $word"
secret-add --label "$JUJU_HOOK_NAME\${JUJU_SECRET_LABEL:-}" "copy=made-$word"
`;

describeLocal("secrets", {}, (suite) => {
  test("pass from a user to a charm and back, and reach no file in clear", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel("logging-config=<root>=DEBUG");
    sandbox.write("keeper/metadata.yaml", "name: keeper");
    sandbox.write("keeper/config.yaml", "options: { login: { type: secret } }");
    await model.run("deploy", dirname(sandbox.write("keeper/dispatch", hook)), "--allow-unisolated");
    const file = sandbox.write("login.yaml", "password: first-hunter2");
    const uri = (await model.run("add-secret", "login", "--file", file)).stdout.trim();
    await model.run("grant-secret", "login", "keeper");
    await model.settle("config", "keeper", `login=${uri}`);
    await model.settle("update-secret", uri, "password=second-hunter2");

    const made = await sandbox.json("secrets", "--model", model.name, "--owner", "keeper");
    const [id] = Object.entries(made).find(([, { label }]) => label === "secret-changedlogin");
    expect(await sandbox.json("show-secret", "--model", model.name, id, "--reveal")).toMatchObject({
      [id]: { owner: "keeper", revision: 1, content: { Data: { copy: "made-second-hunter2" } } },
    });
    const log = (await model.run("debug-log", "--replay")).stdout;
    expect(log).toContain("read [hidden]");
    expect(log).not.toContain("hunter2");

    const kept = readdirSync(sandbox.data, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && /\.(db|db-wal|log|jsonl)$/.test(entry.name))
      .map((entry) => join(entry.parentPath, entry.name));
    expect(kept).toEqual(
      expect.arrayContaining([/model\.db$/, /run\.jsonl$/].map((name) => expect.stringMatching(name))),
    );
    const telling = ["hunter2", ...["first-hunter2", "made-second-hunter2"].map(btoa)];
    expect(kept.filter((path) => telling.some((text) => readFileSync(path).includes(text)))).toEqual([]);
  });
});
