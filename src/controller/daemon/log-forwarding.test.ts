import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { createCertificates, localNames } from "../../host/certificates.ts";
import { logHandlers } from "../agents/log-intake.ts";
import { checkForwarding } from "../log-settings.ts";
import { SqliteLogBook } from "./log-book.ts";
import { LogForwarding } from "./log-forwarding.ts";
import { syslogFrame } from "./log-syslog.ts";

const entry = (message) => ({ time: 0, entity: "machine-0", level: "INFO", module: "m", message });
const eventually = (look) => expect.poll(look, { timeout: 30_000, interval: 10 });

async function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "grigri-syslog-"));
  const make = (name) => createCertificates(join(folder, name), name, localNames(name), Date.now());
  const [theirs, ours] = [await make("receiver"), await make("client")];
  const scene = { now: 1, mood: "well", heard: [], theirs };
  const server = createServer({ ...theirs.server, allowHalfOpen: true }, (socket) => {
    let text = "";
    socket.on("error", () => {});
    if (scene.mood === "stalls") return socket.resume();
    socket
      .on("data", (data) => (text += data))
      .on("end", () => {
        scene.heard.push(...Array.from(text.matchAll(/\ufeff(.*?)\.?(?=\d+ <|$)/g), ([, message]) => message));
        socket.end();
      });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  scene.config = {
    "logforward-enabled": true,
    "syslog-host": `127.0.0.1:${server.address().port}`,
    "syslog-ca-cert": theirs.authority.cert,
    "syslog-client-cert": ours.server.cert,
    "syslog-client-key": ours.server.key,
  };
  const stop = () => [scene.forwarding?.stop(), scene.book?.close()];
  scene.restart = (changed = {}, patienceMs = 30_000) => {
    stop();
    const bounds = { bytes: 2 ** 24, ageMs: 1000 };
    scene.book = new SqliteLogBook(join(folder, "logs.db"), { now: () => scene.now }, () => {}, bounds);
    scene.forwarding = new LogForwarding(scene.book, {}, { restMs: 5, retryCapMs: 20, patienceMs });
    const models = { all: () => [{ uuid: "a", config: { ...scene.config, ...changed } }] };
    const world = { controller: { uuid: "c" }, tables: { models } };
    scene.forwarding.follow({ world, onChange() {}, durable: async () => {} });
  };
  scene.say = (message) => scene.book.append("a", [entry(message)]);
  scene.health = () => scene.forwarding.health()[0];
  onTestFinished(() => {
    stop();
    server.close();
    rmSync(folder, { recursive: true });
  });
  return scene;
}

test("a frame counts octets, and keeps text from passing for syntax", () => {
  const hostile = { ...entry("é\n<0>1"), entity: "a b", level: "ERROR", module: 'x"]\\' };
  const [, length, message] = /^(\d+) (.*)$/.exec(`${syslogFrame(hostile, { controller: "c", model: "u" }, 2 ** 31)}`);
  expect(Number(length)).toBe(Buffer.byteLength(message));
  expect(message.replace(/\[origin .*?\]/, "")).toBe(
    '<11>1 1970-01-01T00:00:00.000Z a_b.u juju-u - - [model@28978 controller-uuid="c" model-uuid="u"]' +
      '[log@28978 module="x\\"\\]\\\\"][meta sequenceId="1"] \ufeffé#012<0>1',
  );
});

test("resumes from its stored position, and says what left the log meanwhile", async () => {
  const scene = await setUp();
  scene.restart();
  scene.say("one");
  await eventually(() => scene.book.forwarded("a").id).toBe(1);
  scene.restart({ "logforward-enabled": false });
  scene.say("aged");
  scene.now = 5000;
  scene.book.trim();
  scene.restart();
  scene.say("two");
  await eventually(() => scene.heard).toEqual(["one", expect.stringMatching(/^1 log line left/), "two"]);
});

test.each([
  ["stalls", () => ({}), /did not take/],
  ["well", (scene) => ({ "syslog-ca-cert": scene.config["syslog-client-cert"] }), /certificate/],
])("a receiver that %s, or is not trusted, is reported and loses nothing", async (mood, changed, error) => {
  const scene = await setUp();
  scene.mood = mood;
  scene.restart(changed(scene), 200);
  scene.say("one");
  await eventually(scene.health).toEqual({ model: "a", error: expect.stringMatching(error), waitingSince: 1 });
  scene.mood = "well";
  scene.restart();
  await eventually(() => scene.heard).toEqual(["one"]);
});

test("settings that cannot work are refused", async () => {
  const { config, theirs } = await setUp();
  expect(() => checkForwarding({}, { ...config, "syslog-host": "" })).toThrow("needs syslog-host");
  expect(() => checkForwarding({}, { ...config, "syslog-client-key": theirs.server.key })).toThrow("not the key of");
});

test("an agent's batch is stored once, across a restart too, and a gap is marked", async () => {
  const scene = await setUp();
  const model = { row: { uuid: "b" }, units: { where: () => [] } };
  const send = (stream, first, ...messages) =>
    logHandlers.log(
      { model, machine: "0", ports: { logs: scene.book } },
      { entries: messages.map(entry), position: { stream, first } },
    );
  scene.restart();
  send("s", 0, "one", "two");
  send("t", 0, "three");
  scene.restart();
  send("s", 0, "one", "two");
  send("t", 0, "three");
  send("t", 3, "six");
  const messages = scene.book.pageAfter("b", 0).map(({ entry }) => entry.message);
  expect(messages).toEqual(["one", "two", "three", expect.stringMatching(/^2 log lines lost/), "six"]);
});
