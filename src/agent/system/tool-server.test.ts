import { once } from "node:events";
import { Duplex } from "node:stream";
import { expect, test, vi } from "vitest";
import { frame, onFrames } from "./frames.ts";
import { converse } from "./tool-server.ts";

const newSocket = () => new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });

/** Its one tool reads standard input twice, and `heard` is how each read ended. */
function open() {
  const [socket, heard] = [newSocket(), []];
  const tool = vi.fn(async (_name, _args, io) => {
    for (let reads = 0; reads < 2; reads++) heard.push(await io.readStdin().catch(({ message }) => message));
    return { code: 0, stdout: "", stderr: "" };
  });
  converse(socket, new Map([["hook", { tool }]]), vi.fn());
  return { socket, heard, tool };
}

test("a tool whose client is killed is told so, whether it is reading or reads later", async () => {
  const { socket, heard, tool } = open();
  socket.push(frame("c", "hook\0state-set"));
  await vi.waitUntil(() => tool.mock.calls.length > 0, 60_000);
  socket.destroy();
  await tool.mock.results[0].value;
  expect(heard).toEqual(Array(2).fill("cannot read standard input: the tool has hung up"));
});

test.each([
  { name: "a first frame that is no call", frames: [frame("+", "hook\0state-set")], calls: 0 },
  { name: "more words than a command can have", frames: [frame("c", `hook${"\0".repeat(2 ** 20)}`)], calls: 0 },
  { name: "an answer that was not asked for", frames: ["c", "+", "+"].map((kind) => frame(kind, "hook")), calls: 1 },
])("the agent hangs up on $name", async ({ frames, calls }) => {
  const { socket, tool } = open();
  socket.push(Buffer.concat(frames));
  await once(socket, "close");
  expect(tool).toHaveBeenCalledTimes(calls);
});

test("the frames of one chunk are read where they are, without a copy of the rest for each", () => {
  const [socket, chunk, buffers] = [newSocket(), Buffer.alloc(50_000), new Set()];
  onFrames(socket, ({ body }) => buffers.add(body.buffer));
  socket.emit("data", chunk);
  expect([buffers.size, buffers.has(chunk.buffer)]).toEqual([1, true]);
});
