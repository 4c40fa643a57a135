import { expect, test } from "vitest";
import { http } from "./harness/http.ts";
import { Model } from "./harness/model.ts";
import { describeLocal } from "./harness/suite.ts";

describeLocal("npm start", { bootstrap: false }, (suite) => {
  async function start() {
    const { status, stdout, stderr } = await suite.sandbox.node("scripts/run.mjs", ["scripts/start.ts"]);
    expect(status, stderr).toBe(0);
    return { stdout, url: /^(http:\S+) answers: Hello from web/m.exec(stdout)?.[1] };
  }

  test("deploys the example, brings it back with its data, and says how to take it down", async () => {
    const { sandbox } = suite;
    const model = new Model(sandbox, "example");
    const stored = async (url) => JSON.parse((await http(`${url}/kv/hello`)).text).value;
    const first = await start();
    await http(`${first.url}/kv/hello`, "world");

    const units = await model.units();
    expect((await start()).url).toBe(first.url);
    expect(await model.units()).toEqual(units);

    await sandbox.run("stop-controller", "demo");
    expect(sandbox.census.leftovers()).toEqual([]);
    expect(await stored((await start()).url)).toBe("world");

    await sandbox.killEverything();
    await model.wait("--status", "active");
    expect(await stored(await model.url("proxy/0"))).toBe("world");

    const takeDown = first.stdout.trim().split("\n").at(-1).trim().split(" ");
    expect(await sandbox.node(takeDown[0], takeDown.slice(1), "demo\n")).toMatchObject({ status: 0 });
    expect(sandbox.census.leftovers()).toEqual([]);
  });
});
