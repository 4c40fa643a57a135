import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { http } from "./harness/http.ts";
import { exampleBundle } from "./harness/model.ts";
import { describeLocal } from "./harness/suite.ts";

/** The proxy takes turns, so a few requests reach every back end. */
async function backends(url) {
  const units = new Set();
  for (let i = 0; i < 6; i++) units.add(/web\/\d+/.exec((await http(url)).text)?.[0]);
  return [...units].sort();
}

const messages = async (model) =>
  Object.fromEntries(
    Object.entries(await model.units()).map(([name, { "workload-status": it }]) => [
      name,
      `${it.current}: ${it.message}`,
    ]),
  );

test("the charms' copies of service.py are identical", () => {
  const read = (charm) => readFileSync(new URL(`../../examples/${charm}/service.py`, import.meta.url), "utf8");
  expect(read("proxy")).toBe(read("web"));
  expect(read("store")).toBe(read("web"));
});

for (const isolation of ["namespaces", "processes"] as const) {
  describeLocal("the examples", { isolation }, (suite) => {
    test("the bundle serves, scales, and can be deployed again", async () => {
      const model = await suite.addModel();
      await model.run("deploy", exampleBundle);
      await model.wait("--status", "active");
      const url = await model.url("proxy/0");
      expect(await backends(url)).toEqual(["web/0", "web/1"]);

      const written = JSON.parse((await http(`${url}/kv/colour`, "grün")).text);
      const read = JSON.parse((await http(`${url}/kv/colour`)).text);
      expect(read.value).toBe("grün");
      expect([written["served-by"], read["served-by"]].sort()).toEqual(["web/0", "web/1"]);
      expect((await http(`${url}/kv/absent`)).status).toBe(404);
      expect((await http(`${url}/kv/a%2Fb`, "x")).status).toBe(400);

      const before = await model.status();
      await model.settle("deploy", exampleBundle);
      expect({ ...(await model.status()), controller: before.controller }).toEqual(before);

      await model.settle("add-unit", "web");
      expect(await backends(url)).toEqual(["web/0", "web/1", "web/2"]);
      await model.settle("remove-unit", "web/0");
      expect(await backends(url)).toEqual(["web/1", "web/2"]);
      expect((await messages(model))["proxy/0"]).toBe("active: back ends: 2");
      expect(Object.keys((await model.status()).machines)).toHaveLength(4);

      await model.settle("config", "web", "greeting=Ahoy $HOME");
      expect((await http(url)).text).toMatch(/^Ahoy \$HOME from web\//);

      // Plain processes need no relay. Knocking on the freed port would prove nothing: another test may take it.
      const relays = () => suite.sandbox.census.processes().filter(({ argv }) => argv.join().includes("relay.pl"));
      expect(relays().length > 0).toBe(isolation === "namespaces");
      await model.settle("unexpose", "proxy");
      expect((await model.unit("proxy/0"))["published-ports"]).toBeUndefined();
      expect(relays()).toEqual([]);
      await model.settle("expose", "proxy");
      expect((await http(await model.url("proxy/0"))).status).toBe(200);
    });

    test("the charms share one machine, and say what they lack", async () => {
      const model = await suite.addModel();
      await model.run("deploy", "./examples/proxy");
      await model.run("deploy", "./examples/web", "-n", "2", "--to", "0,0");
      await model.run("deploy", "./examples/store", "--to", "0");
      await model.settle("expose", "proxy");
      expect(await messages(model)).toEqual({
        "proxy/0": "blocked: needs a relation to a web application",
        "store/0": "active: serving",
        "web/0": "blocked: needs a relation to a store",
        "web/1": "blocked: needs a relation to a store",
      });
      await model.settle("integrate", "proxy", "web");
      expect((await messages(model))["proxy/0"]).toBe("waiting: waiting for a back end");
      await model.settle("integrate", "web", "store");
      const url = await model.url("proxy/0");
      expect(await backends(url)).toEqual(["web/0", "web/1"]);
      await http(`${url}/kv/kept`, "yes");

      await model.settle("config", "store", "port=70000");
      expect((await messages(model))["store/0"]).toBe("blocked: port must be from 1 to 65535");
      await model.settle("config", "store", "port=7001");
      expect(JSON.parse((await http(`${url}/kv/kept`)).text).value).toBe("yes");

      await model.settle("remove-relation", "web", "store");
      expect((await http(url)).status).toBe(503);
      const servers = () => suite.sandbox.census.processes().filter(({ argv }) => argv[2]?.endsWith("server.py"));
      expect(servers()).toHaveLength(4);
      await model.settle("remove-application", "web");
      expect(servers()).toHaveLength(2);
    });
  });
}
