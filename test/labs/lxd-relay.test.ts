/** The relay between `lxc` and the lab, against a server that is as slow as a busy LXD can be. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { throughRelay } from "./lxc-relay.ts";

const upgraded = "HTTP/1.1 101 Switching Protocols\r\n\r\n";

async function serve(answer): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "grigri-relay-"));
  const server = createServer((socket) => socket.once("data", () => answer(socket)));
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  await once(server.listen(join(folder, "socket")), "listening");
  return join(folder, "socket");
}

function ask(server: string, route: string, read): Promise<string> {
  return throughRelay(server, (path) => {
    const socket = connect(path);
    socket.write(`GET ${route} HTTP/1.1\r\n\r\n`);
    return read(socket);
  });
}

const firstChunk = async (socket) => String(await once(socket, "data"));

test("an event stream does not open until the server has subscribed it", async () => {
  const server = await serve(async (socket) => {
    socket.write(upgraded);
    await pause(200);
    socket.end("ping");
  });
  expect(await ask(server, "/1.0/events?project=default", firstChunk)).toBe(`${upgraded}ping`);
});

test("any other stream opens at once, though the server says no more", async () => {
  const server = await serve((socket) => socket.write(upgraded));
  expect(await ask(server, "/1.0/operations/1/websocket", firstChunk)).toBe(upgraded);
});

test("a refusal with no body gets through, and so does a server's absence", async () => {
  const refusal = "HTTP/1.1 403 Forbidden\r\n\r\n";
  const server = await serve((socket) => socket.end(refusal));
  expect(await ask(server, "/1.0/events", text)).toBe(refusal);
  expect(await ask(`${server}-gone`, "/1.0", text)).toBe("");
});
