/** The real controller and its real server on the simulator's cloud, which has a firewall and room for a large model. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { packDashboard } from "../../scripts/dashboard.mjs";
import { openRelay } from "../../src/client/dashboard-relay.ts";
import { ApiServer } from "../../src/controller/api/server.ts";
import { createCertificates, localNames } from "../../src/host/certificates.ts";
import { serverName } from "../../src/protocol/wire.ts";
import { charmSha256 } from "../sim/charm.ts";
import { Site } from "../sim/site.ts";

export async function serveSimulation() {
  Object.assign(globalThis, { packedDashboard: await packDashboard() });
  const site = new Site(0, true);
  const { scheduler, cloud } = site;
  scheduler.tracing = false;
  Object.assign(cloud, { cores: 200, freeMemory: 2 ** 30 });
  site.script = async (_, host) => void (await host.tool("open-port", ["443/tcp"], {}));
  await scheduler.run(site.bootstrap());
  while (!site.running) await scheduler.run(scheduler.sleep(500));

  let isOpen = true;
  let speed = 5;
  const ticking = (async () => {
    for (; isOpen; await pause(20)) await scheduler.run(scheduler.sleep(20 * speed));
  })();

  const folder = mkdtempSync(join(tmpdir(), "grigri-browser-"));
  const { authority, server: identity } = await createCertificates(
    join(folder, "certificates.json"),
    "sim",
    localNames(serverName),
    Date.now(),
  );
  rmSync(folder, { recursive: true });
  const bugs = [];
  const ended = new AbortController().signal;
  /** As the controllers of one database are. One that is not serving answers 503. */
  const addServer = async (isServing) => {
    const serving = async () =>
      isServing() ? { controller: site.running.controller, ended } : Promise.reject(new Error("standby"));
    const server = new ApiServer({ serving, bug: (error) => bugs.push(error), heartbeatMs: 5000 }, identity);
    await server.listen({ host: "127.0.0.1", port: 0 });
    return server;
  };
  let active = 0;
  const servers = await Promise.all([0, 1, 2].map((i) => addServer(() => active === i)));
  const addresses = servers.map((server) => `127.0.0.1:${server.bound()[0].port}`);
  const relay = await openRelay({ controller: "sim", record: async () => ({ addresses, caCert: authority.cert }) }, 0);

  return {
    site,
    bugs,
    /** With time at its real pace, so that a link does not run out early. */
    async unhurried(work) {
      speed = 1;
      return work().finally(() => {
        speed = 5;
      });
    },
    /** The first server dies, and the last takes over. */
    async failOver() {
      active = 2;
      await servers[0].close();
    },
    async addModel(name) {
      const model = (await site.call("add-model", { name })).model.uuid;
      const ask = (call, params = {}) => site.call(call, { model, ...params });
      return {
        ask,
        deploy: (application, params = {}) => ask("deploy", { application, charm: charmSha256, ...params }),
        settle: () => site.watch("wait", { model }, 600_000),
        link: async () => `${relay.origin}/dashboard/#/${model}?login=${(await site.call("open-dashboard", {})).token}`,
      };
    },
    async close() {
      relay.close();
      await Promise.all(servers.map((server) => server.close()));
      isOpen = false;
      await ticking;
      site.close();
    },
  };
}

/** Fifty applications, in the shape of a real estate: services with routers, a few hubs, a chain and some loners. */
export function fiftyApplications() {
  const services =
    "accounts billing cart catalogue checkout images inventory mail orders payments reviews search shipping tax".split(
      " ",
    );
  const relations = services.flatMap((name, i) => [
    [name, `${name}-db-router`],
    [`${name}-db-router`, i % 3 ? "postgresql" : "mysql"],
    [i < 9 ? "gateway" : "back-office", name],
    ...(i % 2 ? [[name, "rabbitmq"]] : []),
    ...(i % 4 ? [] : [[name, "redis"]]),
  ]);
  const others = `haproxy>gateway haproxy>back-office postgresql>vault mysql>vault grafana>prometheus grafana>loki
    prometheus>alertmanager loki>minio jenkins>jenkins-agent wiki>wiki-db`;
  relations.push(...others.split(/\s+/).map((pair) => pair.split(">")));
  return { names: [...new Set(relations.flat()), "bastion", "dns", "ntp", "mirror", "backup"], relations };
}
