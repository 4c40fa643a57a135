/** The lives of browsers' links and sessions, and the limits of their socket. */
import { on, once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { acceptPage } from "../../src/controller/api/dashboard-socket.ts";
import { dashboardLimits, logoutPrefix } from "../../src/protocol/dashboard-wire.ts";
import { routes } from "../../src/protocol/wire.ts";
import { openDesk } from "./access-desk.ts";

const desk = await openDesk();
const { controller } = desk;
const backend = { serving: async () => ({ controller, ended: new AbortController().signal }), heartbeatMs: 5000 };
const server = createServer().on("upgrade", (...upgrade) => acceptPage(backend, ...upgrade));
await once(server.listen(0, "127.0.0.1"), "listening");
const sockets = [];
globalThis.packedDashboard = JSON.stringify({ build: "", files: {} });
afterAll(() => {
  delete globalThis.packedDashboard;
  for (const socket of sockets) socket.terminate();
  server.close();
  return desk.close();
});

const link = async (user = "reader") => (await desk.as(user, "open-dashboard")).token;
const logIn = async (user) => controller.admitBrowser(await link(user));
const ended = { code: "unauthorized" };

async function connect(token) {
  const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}/`);
  sockets.push(socket);
  const messages = on(socket, "message");
  const send = (frame) => socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
  const next = async () => {
    const frame = JSON.parse((await messages.next()).value[0]);
    return frame.is === "beat" ? next() : frame;
  };
  await once(socket, "open");
  if (token) send({ token });
  return { socket, send, next, greeting: token && (await next()) };
}

test("a link lets in one of two who race for it, and nobody once it is old", async () => {
  const [raced, old] = [await link(), await link()];
  const outcomes = await Promise.allSettled([controller.admitBrowser(raced), controller.admitBrowser(raced)]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
  desk.time.skippedMs += dashboardLimits.linkMs;
  await expect(controller.admitBrowser(old)).rejects.toMatchObject(ended);
});

test("a session runs out, however much it is used", async () => {
  const { token, recheck } = await logIn();
  desk.time.skippedMs += dashboardLimits.sessionMs - 60_000;
  expect((await controller.admitBrowser(token)).token).toBe(token);
  desk.time.skippedMs += 60_000;
  expect(recheck).toThrow("the session has ended");
});

test("one session too many ends the oldest, and spares the command line's", async () => {
  const sessions = [];
  for (let i = 0; i <= dashboardLimits.perUser; i++) sessions.push(await logIn("writer"));
  expect(sessions[0].recheck).toThrow();
  expect(sessions[1].recheck).not.toThrow();
  expect(await desk.send(desk.logins.writer, "POST", `${routes.call}models`, {})).toMatchObject({ status: 200 });
});

test("browsers' tokens and the command line's are no use in each other's place", async () => {
  for (const token of [await link(), (await logIn()).token])
    expect(await desk.send(`reader:${token}`, "POST", `${routes.call}models`, {})).toMatchObject({ status: 401 });
  await expect(controller.admitBrowser(desk.logins.reader.split(":")[1])).rejects.toMatchObject(ended);
});

test("only its own user can close a visit", async () => {
  const { visit, recheck } = await logIn();
  await desk.as("writer", "close-dashboard", { visits: [visit] });
  expect(recheck).not.toThrow();
  await desk.as("reader", "close-dashboard", { visits: [visit] });
  expect(recheck).toThrow();
});

test("a late logout ends its own visit alone, and lets nobody in", async () => {
  const [left, other] = [await logIn(), await logIn()];
  const logOut = async (user) => (await connect(`${logoutPrefix}${user}:${left.visit}`)).greeting;
  expect(await logOut("writer")).toMatchObject({ is: "refusal", error: ended });
  expect(left.recheck).not.toThrow();
  expect(await logOut("reader")).toMatchObject({ is: "refusal", error: ended });
  expect(left.recheck).toThrow();
  expect(other.recheck).not.toThrow();
});

test.each([
  { name: "is not JSON", frame: "{" },
  { name: "is a call before a token", frame: { id: 1, is: "call", name: "models", params: {} } },
  { name: "is too long", frame: { token: "x".repeat(dashboardLimits.greetingBytes) } },
])("a stranger is dropped for a frame that $name", async ({ frame }) => {
  const { socket, send } = await connect();
  const heard = [];
  socket.on("message", (data) => heard.push(String(data)));
  send(frame);
  await once(socket, "close");
  expect(heard).toEqual([]);
});

test("a page has a bounded number of requests, and gets one back by stopping it", async () => {
  const { send, next } = await connect(await link());
  const watch = (id) => {
    send({ id, is: "stream", name: "watch-status", params: { model: "m" } });
    return next();
  };
  for (let id = 1; id <= dashboardLimits.requests; id++) expect(await watch(id)).toMatchObject({ id, is: "event" });
  expect(await watch(100)).toMatchObject({ id: 100, error: { code: "too-large" } });
  send({ id: 1, is: "stop" });
  expect(await next()).toMatchObject({ id: 1, is: "result" });
  expect(await watch(101)).toMatchObject({ id: 101, is: "event" });
});

test("a session has a bounded number of pages", async () => {
  const { token } = await logIn();
  for (let i = 0; i < dashboardLimits.sockets; i++) expect((await connect(token)).greeting.is).toBe("welcome");
  expect((await connect(token)).greeting).toMatchObject({ is: "refusal", error: { code: "too-large" } });
});

test("no model can be named as another's UUID, by which pages, programs and Juju's clients know it", async () => {
  const { uuid } = await desk.as("reader", "show-model", { model: "m" });
  const refusal = await desk.as("root", "add-model", { name: uuid }).catch((error) => error);
  expect((await desk.as("root", "show-model", { model: uuid })).name).toBe("m");
  expect(refusal).toMatchObject({ code: "invalid", hint: expect.stringContaining("UUID") });
});
