/** A real controller behind the real routes, with a user at each level. Its cloud starts nothing. */
import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { handleRequest } from "../../src/controller/api/requests.ts";
import { startController } from "../../src/controller/controller.ts";
import { digest } from "../../src/controller/secrets.ts";
import { systemClock, systemRandom } from "../../src/host/system.ts";
import { openJournal } from "../../src/store/sqlite-journal.ts";
import { charm } from "./charm.ts";
import { SimCloud } from "./cloud.ts";
import { Scheduler } from "./scheduler.ts";

export const adminPassword = "made-up-by-bootstrap";
const definition = { type: "sim", authTypes: [], endpoint: "", regions: [], config: {}, caCertificates: [] };

/** Each is a user, and what `admin` grants them. */
const staff = {
  guest: undefined,
  outsider: { level: "admin", model: "other" },
  reader: { level: "read", model: "m" },
  writer: { level: "write", model: "m" },
  keeper: { level: "admin", model: "m" },
  builder: { level: "add-model", cloud: "sim" },
  landlord: { level: "admin", cloud: "sim" },
  root: { level: "superuser" },
};

export async function openDesk() {
  const time = { skippedMs: 0 };
  const real = systemClock();
  const clock = { ...real, now: () => real.now() + time.skippedMs, steady: () => real.steady() + time.skippedMs };
  const { facts } = new SimCloud(new Scheduler(0), false);
  const cloud = { settleMs: 0, describe: async () => facts, list: async () => [], create: () => new Promise(() => {}) };
  const ports = {
    clock,
    random: systemRandom,
    journal: openJournal(":memory:"),
    charms: { definition: async () => charm, entries: async () => [] },
    resources: { sizeOf: () => undefined },
    logs: { append() {}, async *read() {}, forget() {} },
    vault: { seal: String, open: String },
    openCloud: () => cloud,
    addresses: () => ["10.0.0.1:17070"],
    prepareRuntime: async () => {},
    bootScript: async () => "",
    notePlaces: async () => {},
    failed(error) {
      throw error;
    },
  };
  const controller = await startController(ports as never, {
    ...{ uuid: "0-1", name: "desk", caCert: "", adminPasswordSha256: digest(adminPassword), config: {} },
    cloud: { name: "sim", type: "sim", settings: {} },
    modelDefaults: { "default-base": "debian@12" },
  });
  const { state } = controller.engine;
  const { world } = state;
  state.transact(() => world.tables.definitions.put({ name: "sim", definition }));
  const as = (user: string, name: string, params = {}) => controller.call({ user }, name, params);

  const logins: Record<string, string | undefined> = { nobody: undefined };
  for (const name of ["m", "other"]) await as("admin", "add-model", { name });
  for (const [user, grant] of Object.entries(staff)) {
    await as("admin", "add-user", { user });
    if (grant) await as("admin", "grant", { user, ...grant });
    logins[user] = `${user}:${(await as(user, "login")).token}`;
  }
  logins.invited = `invited:${(await as("admin", "add-user", { user: "invited" })).key}`;
  await as("admin", "add-machine", { model: "m" });
  const model = world.models().find(({ row }) => row.name === "m");
  state.transact(() => model.machines.update(model.machines.need("0"), { credentialHash: digest("credential") }));
  logins.agent = `machine-0@${model.row.uuid}:credential`;

  const files = { find() {}, reserve() {}, async store() {} };
  const serving = async () => ({ controller, ended: new AbortController().signal });
  const backend = { serving, charms: files, resources: files, runtime: files, bug() {}, heartbeatMs: 5000 };
  const server = createServer((request, response) => handleRequest(backend as never, { request, response }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const agent = new Agent({ keepAlive: true });

  /** Resolves to the error of the reply, or of a stream's first line, if it has one. */
  async function send(auth: string | undefined, method: string, path: string, params?: object) {
    const { port } = server.address() as AddressInfo;
    const sent = request({ host: "127.0.0.1", port, agent, auth, method, path }).end(JSON.stringify(params));
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    const isStream = response.headers["content-type"]?.includes("ndjson");
    const body = isStream ? String((await once(response, "data"))[0]) : await text(response);
    if (isStream) response.destroy();
    const error = body.startsWith('{"error"') ? JSON.parse(body).error : undefined;
    return { status: response.statusCode, error };
  }

  async function close(): Promise<void> {
    agent.destroy();
    server.close().closeAllConnections();
    await controller.stop();
  }

  return { controller, world, time, logins, as, send, close };
}
