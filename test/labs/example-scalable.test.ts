/** examples/scalable on the local cloud. It needs root, Debian 12, and a way to its packages. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { localMachine } from "../e2e/harness/local-machine.ts";
import type { Model } from "../e2e/harness/model.ts";
import { describeLocal } from "../e2e/harness/suite.ts";

const folder = packageFile("examples/scalable");
/** Only catches a hang. */
const patiently = { timeout: 300_000, interval: 1000 };

async function ask(url: string, body?: string) {
  const headers = { connection: "close" };
  const reply = await fetch(url, body === undefined ? { headers } : { headers, method: "POST", body });
  return { status: reply.status, ...(await reply.json()) };
}

/** An entry gets to the database only by way of the broker. Any of the services may still be starting. */
async function signs(url: string, entries: string[]): Promise<void> {
  await expect.poll(async () => (await ask(url, entries[0])).status, patiently).toBeLessThan(300);
  await expect.poll(() => ask(url), patiently).toMatchObject({ entries });
}

/** The proxy takes turns, so a few requests reach every unit. */
async function servers(url: string): Promise<string[]> {
  const replies = [await ask(url), await ask(url), await ask(url), await ask(url)];
  return [...new Set(replies.map((reply) => reply["served-by"]))].sort();
}

/** apt can take longer than one command is given, so a wait that has only timed out is repeated. */
async function goesActive(model: Model): Promise<void> {
  for (;;) {
    const { status, stderr } = await model.attempt("wait", "--status", "active", "--timeout", "100s");
    if (status === 0) return;
    expect(stderr).toMatch(/timed out/);
  }
}

test.each([
  ["common.sh", ["haproxy", "guestbook", "postgresql", "rabbitmq"]],
  ["accounts.sh", ["postgresql", "rabbitmq"]],
])("the charms' copies of %s are identical", (file, charms) => {
  expect(new Set(charms.map((charm) => readFileSync(`${folder}/${charm}/${file}`, "utf8"))).size).toBe(1);
});

describeLocal("the scalable example", { isolation: "namespaces" }, (suite) => {
  test("serves through all four, scales, and comes back after a power cut", async () => {
    const model = await suite.addModel();
    await model.run("deploy", `${folder}/bundle.yaml`);
    await goesActive(model);
    const url = await model.url("haproxy/0");
    await signs(url, ["grün'); --"]);
    expect(await ask(url, "")).toMatchObject({ status: 400 });

    const machine = await localMachine(model, (await model.unit("guestbook/0")).machine);
    const passwords = readFileSync(await machine.path("etc/guestbook.ini"), "utf8").match(/(?<=^password = )\w{32}$/gm);
    const shown = [await model.run("debug-log", "--replay", "--no-tail"), await model.run("show-unit", "guestbook/0")];
    expect(passwords).toHaveLength(2);
    expect(shown.map(({ stdout }) => stdout).join()).not.toMatch(new RegExp(passwords.join("|")));

    await model.run("add-unit", "guestbook");
    await goesActive(model);
    await expect.poll(() => servers(url), patiently).toEqual(["guestbook/0", "guestbook/1"]);
    await model.settle("remove-unit", "guestbook/0", "--no-prompt");
    await expect.poll(() => servers(url), patiently).toEqual(["guestbook/1"]);

    await suite.sandbox.killEverything();
    await suite.sandbox.run("start-controller");
    await goesActive(model);
    const again = await model.url("haproxy/0");
    await signs(again, ["second", "grün'); --"]);

    expect((await model.run("run", "guestbook/leader", "prune", "keep=1")).stdout).toMatch(/deleted: "?1/);
    expect(await ask(again)).toMatchObject({ entries: ["second"] });

    await model.run("remove-relation", "guestbook", "postgresql");
    await model.settle("remove-relation", "guestbook", "rabbitmq");
    expect((await model.unit("guestbook/1"))["workload-status"].message).toBe("needs a relation to a database");
    expect(await suite.sandbox.json("secrets", "--model", model.name)).toEqual({});
  });
});
