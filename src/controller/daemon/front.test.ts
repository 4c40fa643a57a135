import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Front } from "./front.ts";

async function listening(server) {
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return () => connect(server.address().port, "127.0.0.1");
}

test("a standby refuses a request that Node will read but not send, and goes on forwarding", async () => {
  const dialOwner = await listening(createServer((_, response) => response.end("from the owner")));
  const owner = { addresses: [], over: new AbortController().signal };
  const standing = { isServing: () => false, owner: () => owner, trouble: () => undefined };
  const standby = createServer();
  new Front(standing, { proof: "proof", callerIn: () => undefined, dial: async () => dialOwner() }).cover(standby);
  const dial = await listening(standby);
  const ask = (header) => {
    const socket = dial();
    socket.write(`GET / HTTP/1.1\r\nhost: h\r\nconnection: close\r\n${header}\r\n\r\n`);
    return text(socket);
  };
  expect(await ask("trailer: checksum")).toMatch(/^HTTP\/1.1 400 .*cannot forward/s);
  expect(await ask("accept: */*")).toContain("from the owner");
});
