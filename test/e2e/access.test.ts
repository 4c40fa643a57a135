import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "./harness/sandbox.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";

const failure = (text) => ({ status: expect.toSatisfy(Boolean), stderr: expect.stringContaining(text) });

describeLocal("access", {}, (suite) => {
  test("a second client registers, reads what it was granted, and destroys nothing", async () => {
    const { sandbox: admin } = suite;
    const bob = new Sandbox();
    onTestFinished(async () => {
      await bob.attempt(["unregister", controllerName, "--no-prompt"]);
      await bob.close();
    });
    await admin.run("add-model", "shop");
    const string = (await admin.run("add-user", "bob")).stdout.trim().split(" ").at(-1);
    await admin.run("grant", "bob", "read", "shop");
    expect(await bob.attempt(["register", string], "bob's secret\nbob's secret\n")).toMatchObject({ status: 0 });
    expect(await bob.json("whoami")).toEqual({ controller: controllerName, model: "admin/shop", user: "bob" });
    expect(await bob.attempt(["add-machine"])).toMatchObject(failure("permission denied"));
    await bob.run("logout");
    expect(await bob.attempt(["status"])).toMatchObject(failure("not logged in"));
    expect(await bob.attempt(["login", "-u", "bob", "--no-prompt"], "bob's secret\n")).toMatchObject({ status: 0 });
    expect(readFileSync(join(bob.data, "accounts.yaml"), "utf8")).not.toContain("bob's secret");

    // The suite's teardown then shows that a controller can be destroyed after its admin has chosen a password.
    expect(await admin.attempt(["change-user-password", "--no-prompt"], "admin's secret\n")).toMatchObject({
      status: 0,
    });
    await admin.run("disable-command", "destroy-model", "in production");
    expect(await admin.attempt(["kill-controller", controllerName, "--no-prompt"])).toMatchObject(
      failure("in production"),
    );
    await admin.run("enable-destroy-controller");
  });
});
