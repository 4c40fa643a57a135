import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { GrigriError } from "../../base/errors.ts";
import { Connection } from "../../client/connection.ts";
import { createCertificates, localNames, renewal } from "../../host/certificates.ts";
import { readCharm } from "../../host/charm-source.ts";
import { packageFile } from "../../host/installation.ts";
import { RuntimeStore } from "../../host/runtime-store.ts";
import { limits, routes, serverName } from "../../protocol/wire.ts";
import type { Controller } from "../controller.ts";
import { CharmStore } from "../daemon/charm-store.ts";
import { FileStore } from "../daemon/file-store.ts";
import { listenOnLoopback } from "../daemon/listeners.ts";
import { greetingBytes } from "./agent-socket.ts";
import type { Backend } from "./backend.ts";
import { connectionCap } from "./connection-cap.ts";
import { ApiServer } from "./server.ts";

const folder = mkdtempSync(join(tmpdir(), "grigri-api-"));
const certificatesPath = join(folder, "certificates.json");
const certificates = await createCertificates(certificatesPath, "test", localNames(serverName), Date.now());
const trust = { ca: certificates.authority.cert, servername: serverName };
const outage = new GrigriError("unavailable", "reloading");
let controller: Partial<Controller>;
let backend: Backend;
let ending: AbortController;
let bugs: unknown[];
let server: ApiServer;
let port: number;
let client: Connection;

beforeEach(async () => {
  [ending, bugs] = [new AbortController(), []];
  controller = {
    authoritiesFor: () => undefined,
    async authenticateUser(user, password) {
      if (user === "admin" && password === "pass:word") return { user };
      throw new GrigriError("unauthorized", "not accepted");
    },
    permit() {},
    agentMayFetch: (model, machine, credential) => `${model} ${machine} ${credential}` === "uuid 3 credential",
    call: async (caller, name, params) => ({ caller, name, params }),
  };
  const serving = async () => {
    ending.signal.throwIfAborted();
    return { controller, ended: ending.signal };
  };
  const charms = new CharmStore(mkdtempSync(join(folder, "charms-")), { steady: () => 0 });
  backend = { serving, charms, bug: (error) => bugs.push(error), heartbeatMs: 5000 };
  server = new ApiServer(backend, certificates.server);
  port = await listenOnLoopback(server, { named: null, earlier: 0 });
  const record = { addresses: [`127.0.0.1:${port}`], caCert: trust.ca, user: "admin", password: "pass:word" };
  client = new Connection(record, "test");
});
afterEach(() => server.close());
afterAll(() => rmSync(folder, { recursive: true }));

const begin = (path, options = {}) =>
  request({
    ...trust,
    host: "127.0.0.1",
    port,
    path,
    method: "POST",
    auth: "admin:pass:word",
    agent: false,
    ...options,
  });
const responseTo = async (sent) =>
  (
    await once(
      sent.on("error", () => {}),
      "response",
    )
  )[0];
const refusalOf = async (sent) => {
  const response = await responseTo(sent);
  const [body] = await once(response, "data");
  sent.destroy();
  return `${response.statusCode} ${JSON.parse(body).error.code}`;
};
const collect = async (events, into = []) => {
  for await (const event of events) into.push(event);
  return into;
};

describe("calls", () => {
  test("carry the caller and the parameters", async () => {
    const params = { model: "é" };
    expect(await client.call("status", params)).toEqual({ caller: { user: "admin" }, name: "status", params });
  });

  test("keep a diagnosis whole, and report a bug as one", async () => {
    controller.call = () => Promise.reject(new GrigriError("not-found", "no model", { hint: "add one" }));
    await expect(client.call("status", {})).rejects.toMatchObject({ code: "not-found", hint: "add one" });
    expect(bugs).toEqual([]);
    controller.call = () => Promise.reject(new TypeError("oops"));
    await expect(client.call("status", {})).rejects.toMatchObject({ code: "internal" });
    expect(bugs).toEqual([new TypeError("oops")]);
  });

  test.each([
    { name: "a wrong password", options: { auth: "admin:wrong" }, refusal: "401 unauthorized" },
    { name: "no password", options: { auth: undefined }, refusal: "401 unauthorized" },
    { name: "another method", options: { method: "PUT" }, refusal: "404 not-found" },
    { name: "a large body", options: { headers: { "content-length": 2 ** 30 } }, refusal: "413 too-large" },
  ])("are refused for $name before the body is sent", async ({ options, refusal }) => {
    const sent = begin(`${routes.call}status`, options);
    sent.flushHeaders();
    expect(await refusalOf(sent)).toBe(refusal);
  });

  test("are refused for a body that outgrows the limit, or is not JSON", async () => {
    const endless = begin(`${routes.call}status`);
    endless.write(Buffer.alloc(limits.requestBytes + 1));
    expect(await refusalOf(endless)).toBe("413 too-large");
    expect(await refusalOf(begin(`${routes.call}status`).end("{"))).toBe("400 invalid");
  });

  test("are unavailable between two runs", async () => {
    ending.abort(outage);
    await expect(client.call("status", {})).rejects.toMatchObject({ code: "unavailable" });
  });
});

describe("streams", () => {
  test("send events as lines, with heartbeats while there are none", async () => {
    backend.heartbeatMs = 5;
    const heard = new AbortController();
    controller.stream = async function* () {
      await once(heard.signal, "abort");
      yield 1;
    };
    const response = await responseTo(begin(`${routes.stream}wait`).end());
    await once(response, "readable");
    heard.abort();
    expect(await text(response)).toMatch(/^\n+{"event":1}\n+{"end":true}\n$/);
  });

  test("end with the error, after the events before it", async () => {
    controller.stream = async function* () {
      yield 1;
      throw new GrigriError("conflict", "no more");
    };
    const events = [];
    await expect(collect(client.stream("wait", {}), events)).rejects.toMatchObject({ code: "conflict" });
    expect(events).toEqual([1]);
  });

  test("are interrupted, not completed, when the run ends", async () => {
    controller.stream = async function* (_caller, _name, _params, signal) {
      const aborted = once(signal, "abort");
      yield 1;
      await aborted;
    };
    const events = client.stream("wait", {});
    await events.next();
    ending.abort(outage);
    await expect(events.next()).rejects.toMatchObject({ code: "unavailable" });
  });

  test("wait for a reader that does not read, and stop when it leaves", async () => {
    let produced = 0;
    const stopped = new AbortController();
    controller.stream = async function* () {
      try {
        for (; produced < 200; produced++) yield "x".repeat(2 ** 20);
      } finally {
        stopped.abort();
      }
    };
    const response = await responseTo(begin(`${routes.stream}debug-log`).end());
    await client.call("controller", {});
    expect(produced).toBeLessThan(100);
    response.destroy();
    await once(stopped.signal, "abort");
    expect(bugs).toEqual([]);
  });
});

describe("charms", async () => {
  const { archive, sha256 } = await readCharm(packageFile("examples/web"));
  const download = (auth, hash = sha256) => begin(routes.charm + hash, { method: "GET", auth }).end();

  test("go up from a user once, and down to an agent that may have them", async () => {
    expect(await refusalOf(download("machine-3@uuid:credential"))).toBe("404 not-found");
    await client.uploadCharm(archive, sha256);
    await client.uploadCharm(Buffer.from("never sent"), sha256);
    expect(await buffer(await responseTo(download("machine-3@uuid:credential")))).toEqual(archive);
    expect(await refusalOf(download("machine-4@uuid:credential"))).toBe("401 unauthorized");
    expect(await refusalOf(download("machine-3@uuid:credential", "../manifest.json"))).toBe("400 invalid");
  });

  test("are not taken from an agent, which hears why though it is still sending", async () => {
    const sent = begin(routes.charm + sha256, { method: "PUT", auth: "machine-3@uuid:credential" });
    expect(await refusalOf(sent.end(Buffer.alloc(8 * 2 ** 20)))).toBe("401 unauthorized");
  });
});

test("a resource is streamed up, checked by its hash and size, and goes down to an agent that may have it", async () => {
  const resources = new FileStore(join(folder, "resources"), "resource", { steady: () => 0 });
  Object.assign(backend, { resources });
  const [file, content] = [join(folder, "seed"), Buffer.alloc(2 ** 20, "seed")];
  const sha256 = createHash("sha256").update(content).digest("hex");
  writeFileSync(file, content);
  await expect(client.uploadResource(file, "0".repeat(64))).rejects.toMatchObject({ code: "invalid" });
  const headers = { "content-length": limits.resourceBytes + 1 };
  const huge = begin(routes.resource + sha256, { method: "PUT", auth: "admin:pass:word", headers });
  huge.write("x");
  expect(await refusalOf(huge)).toBe("413 too-large");
  await client.uploadResource(file, sha256);
  expect(readdirSync(join(folder, "resources"))).toEqual([`${sha256}.resource`]);
  const download = (auth) => begin(routes.resource + sha256, { method: "GET", auth }).end();
  expect(content.equals(await buffer(await responseTo(download("machine-3@uuid:credential"))))).toBe(true);
  expect(await refusalOf(download("machine-4@uuid:credential"))).toBe("401 unauthorized");
});

test("the runtime goes only to a machine that the controller knows", async () => {
  controller.mayFetchRuntime = (model, machine, token) => `${model} ${machine} ${token}` === "uuid 3 token";
  Object.assign(backend, { runtime: new RuntimeStore(join(folder, "runtime"), {}) });
  const hash = "a".repeat(64);
  const content = Buffer.alloc(2 ** 20, "runtime");
  writeFileSync(join(folder, "runtime", hash), content);
  const download = (auth, name = hash) => begin(routes.runtime + name, { method: "GET", auth }).end();
  expect(content.equals(await buffer(await responseTo(download("machine-3@uuid:token"))))).toBe(true);
  expect(await refusalOf(download("machine-4@uuid:token"))).toBe("401 unauthorized");
  expect(await refusalOf(download("machine-3@uuid:token", "../certificates.json"))).toBe("404 not-found");
});

describe("agents", () => {
  /** The stand-in answers "hello" with a result, and anything else with an error. */
  async function connect(options = {}) {
    const closed = new Promise((resolve) => {
      controller.acceptAgent = (channel) =>
        channel.listen({
          message(message) {
            channel.send(message.call === "hello" ? { result: message.call } : { error: message.call });
            if (message.call === "refuse") channel.close();
          },
          closed: () => resolve("closed"),
        });
    });
    const socket = new WebSocket(`wss://127.0.0.1:${port}${routes.agent}`, { ...trust, ...options });
    await once(
      socket.on("error", () => {}),
      "open",
    );
    const ask = async (message) => {
      socket.send(JSON.stringify(message));
      return JSON.parse((await once(socket, "message"))[0]);
    };
    return { socket, closed, ask };
  }
  const padding = "x".repeat(2 * greetingBytes);

  test("may send large messages once their hello is accepted, up to the frame limit", async () => {
    const { ask, socket, closed } = await connect();
    expect(await ask({ call: "hello" })).toEqual({ result: "hello" });
    expect(await ask({ call: "large", padding })).toEqual({ error: "large" });
    socket.send(JSON.stringify("x".repeat(limits.requestBytes)));
    expect(await closed).toBe("closed");
  });

  test("hear a refusal before the channel closes", async () => {
    const { ask, closed } = await connect();
    expect([await ask({ call: "refuse" }), await closed]).toEqual([{ error: "refuse" }, "closed"]);
  });

  test.each([
    { name: "a large message before hello", frame: JSON.stringify({ call: "hello", padding }), bugCount: 0 },
    { name: "bad JSON", frame: "{", bugCount: 0 },
    { name: "a message that trips the controller", frame: "null", bugCount: 1 },
  ])("are dropped for $name, and the server carries on", async ({ frame, bugCount }) => {
    const { ask, socket, closed } = await connect();
    await ask({ call: "not hello" });
    socket.send(frame);
    await closed;
    expect(bugs).toHaveLength(bugCount);
    expect(await client.call("models", {})).toMatchObject({ name: "models" });
  });

  test("are dropped after three unanswered pings", async () => {
    backend.heartbeatMs = 5;
    const { socket } = await connect({ autoPong: false });
    let pings = 0;
    await once(
      socket.on("ping", () => pings++),
      "close",
    );
    expect(pings).toBeLessThanOrEqual(3);
  });

  test("are dropped when the run ends, and refused until the next", async () => {
    const { closed } = await connect();
    ending.abort(outage);
    await closed;
    await expect(connect()).rejects.toThrow("503");
  });
});

describe("listeners", () => {
  test("a unix socket speaks the same TLS", async () => {
    const socketPath = join(folder, "api.sock");
    await server.listen({ path: socketPath });
    expect((await responseTo(begin(`${routes.call}models`, { socketPath }).end())).statusCode).toBe(200);
    expect(server.bound()).toMatchObject([{ address: "127.0.0.1", port }]);
  });

  test("a connection counts as a caller until it has sent a request, and only briefly if it sends none", async () => {
    let now = performance.now();
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
    onTestFinished(() => clock.mockRestore());
    await client.call("models", {});
    expect(server.hasCallers()).toBe(false);
    await once(
      connectTls({ ...trust, host: "127.0.0.1", port }).on("error", () => {}),
      "secureConnect",
    );
    expect(server.hasCallers()).toBe(true);
    now += 1000;
    expect(server.hasCallers()).toBe(false);
  });

  test("a connection past the cap is closed, with one warning, until another has ended", async () => {
    const warnings = [];
    await server.close();
    server = new ApiServer({ ...backend, warn: (text) => warnings.push(text) }, certificates.server, 1);
    port = await listenOnLoopback(server, { named: null, earlier: 0 });
    const first = connectTls({ ...trust, host: "127.0.0.1", port });
    await once(first, "secureConnect");
    const call = () => responseTo(begin(`${routes.call}models`).end());
    for (const _ of [1, 2]) await expect(call()).rejects.toMatchObject({ code: "ECONNRESET" });
    expect(warnings).toEqual([expect.stringContaining("refusing new connections")]);
    first.destroy();
    await vi.waitFor(async () => expect((await call()).statusCode).toBe(200), 20_000);
  });

  test("at the cap, one address's strangers give way to another's, and its known callers stay", async () => {
    await server.close();
    server = new ApiServer(backend, certificates.server, 4);
    port = await listenOnLoopback(server, { named: null, earlier: 0 });
    const sockets = [];
    for (const _ of [0, 1, 2, 3]) {
      sockets.push(connectTls({ ...trust, host: "127.0.0.1", port }).on("error", () => {}));
      await once(sockets.at(-1), "secureConnect");
    }
    const callOn = async (socket) => {
      const options = { agent: undefined, createConnection: () => socket, headers: { connection: "keep-alive" } };
      return (await responseTo(begin(`${routes.call}models`, options).end())).statusCode;
    };
    expect(await callOn(sockets[3])).toBe(200);
    const displaced = new Promise((resolve) => sockets[2].resume().once("close", resolve));
    expect((await responseTo(begin(`${routes.call}models`, { localAddress: "127.0.0.2" }).end())).statusCode).toBe(200);
    await displaced;
    expect(await callOn(sockets[1])).toBe(200);
  });

  test.each([
    [256, 128],
    [4096, 3596],
    [524_288, 100_000],
    ["unlimited", 100_000],
  ])("with %s open files, the cap is %i", (files, cap) => {
    expect(connectionCap(`Max processes   9   9   processes\nMax open files   ${files}   999999   files\n`)).toBe(cap);
  });

  test("a taken port is given up, unless the user named it", async () => {
    expect(await listenOnLoopback(server, { named: null, earlier: port })).not.toBe(port);
    await expect(listenOnLoopback(server, { named: port, earlier: null })).rejects.toThrow(`127.0.0.1:${port}`);
  });

  test("a renewed certificate is presented without a restart", async () => {
    const yearAgo = Date.now() - 366 * 86_400_000;
    const expired = await renewal(certificates, localNames(serverName), yearAgo);
    server.present(expired.server);
    await expect(client.call("models", {})).rejects.toMatchObject({ detail: expect.stringContaining("certificate") });
    server.present((await renewal(expired, localNames(serverName), Date.now())).server);
    expect(await client.call("models", {})).toMatchObject({ name: "models" });
  });
});
