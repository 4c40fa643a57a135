import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { heartbeatMs } from "../../protocol/wire.ts";
import { subnetOf } from "./facts.ts";
import { LogFiles } from "./log-files.ts";
import { openChannel } from "./web-socket.ts";

test.each([
  ["10.0.3.7/24", "10.0.3.0/24"],
  ["172.31.200.9/20", "172.31.192.0/20"],
  ["10.0.0.1/32", "10.0.0.1/32"],
  ["fd42:1:2:3:216:3eff:fe00:1/64", "fd42:1:2:3::/64"],
  ["2001:db8::ff/124", "2001:db8::f0/124"],
])("%s is in %s", (cidr, subnet) => {
  expect(subnetOf(cidr)).toBe(subnet);
});

test("a log keeps its newest lines in two files of bounded size", () => {
  const folder = mkdtempSync(join(tmpdir(), "agent-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const logs = new LogFiles(folder, 200);
  for (let line = 1; line <= 100; line++) {
    logs.write({ time: 0, entity: "machine-0", level: "INFO", module: "m", message: `${line}` });
    logs.flush();
  }
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  expect(files.map((text) => text.length <= 200)).toEqual([true, true]);
  expect(files[0]).toMatch(/INFO m 100\n$/);
});

test("a machine keeps the logs of 100 units, and its own", () => {
  const folder = mkdtempSync(join(tmpdir(), "agent-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const logs = new LogFiles(folder);
  for (const entity of ["machine-0", ...Array.from({ length: 120 }, (_, n) => `unit-a-${n}`)])
    logs.write({ time: 0, entity, level: "INFO", module: "m", message: "" });
  logs.flush();
  expect(readdirSync(folder)).toHaveLength(101);
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(["machine-0.log", "unit-a-119.log"]));
});

test("a channel closes after four beats of silence", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, autoPong: false });
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers() && server.close());
  const socket = connect(server.address().port, "127.0.0.1");
  const channel = await openChannel(socket);
  const closed = new Promise((resolve) => channel.listen({ message() {}, closed: resolve }));
  vi.advanceTimersByTime(3 * heartbeatMs);
  expect(socket.destroyed).toBe(false);
  vi.advanceTimersByTime(heartbeatMs);
  expect(socket.destroyed).toBe(true);
  await closed;
});
