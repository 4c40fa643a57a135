import { createServer } from "node:net";
import { describe, expect, test, vi } from "vitest";
import { Connection } from "./connection.ts";
import { follow, followLog } from "./follow.ts";
import { eventLines, listen, standIn } from "./stand-in.fixture.ts";
import { waitForModel } from "./wait.ts";

const ok = (_request, response) => response.end('{"result":[]}');
/** So that a busy machine cannot make a live server look dead. */
const times = { dialMs: 60_000 };
const connect = (record, options = {}) => new Connection(record, "dev", { times, ...options });
const silentAddress = () => listen(createServer());
const rudeAddress = () => listen(createServer((socket) => socket.destroy()));

async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

describe("calls", () => {
  test("send the account and the parameters, and return the result", async () => {
    const { record, received } = await standIn(ok);
    expect(await connect(record).call("status", { model: "m" })).toEqual([]);
    const authorization = `Basic ${btoa("admin:s3cret")}`;
    expect(received).toEqual([{ method: "POST", name: "status", body: '{"model":"m"}', authorization }]);
  });

  test("throw the controller's diagnosis whole", async () => {
    const error = { code: "invalid", message: "no", hint: "h", problems: [{ at: "f:1", message: "p" }] };
    const { record } = await standIn((_, response) => response.writeHead(400).end(JSON.stringify({ error })));
    await expect(connect(record).call("models", {})).rejects.toMatchObject(error);
  });

  test("quote a reply that is not ours", async () => {
    const { record } = await standIn((_, response) => response.writeHead(502).end("<html>"));
    await expect(connect(record).call("models", {})).rejects.toMatchObject({ detail: "HTTP 502: <html>" });
  });

  test("pass over addresses that hang or hang up", async () => {
    const { record } = await standIn(ok);
    const addresses = [await silentAddress(), await rudeAddress(), ...record.addresses];
    expect(await connect({ ...record, addresses }).call("models", {})).toEqual([]);
  });

  test("name each address of a controller that accepts connections but is frozen", async () => {
    const { record } = await standIn(ok);
    const addresses = [await silentAddress()];
    await expect(connect({ ...record, addresses }, { times: { dialMs: 50 } }).call("models", {})).rejects.toMatchObject(
      {
        code: "unreachable",
        detail: `${addresses[0]}: no answer in 0.05s`,
      },
    );
  });

  test("send nothing to a server of another authority, or of another name", async () => {
    const [ours, stranger, misnamed] = [await standIn(ok), await standIn(ok), await standIn(ok, "other")];
    for (const record of [{ ...ours.record, addresses: stranger.record.addresses }, misnamed.record]) {
      const failure = { code: "unreachable", detail: expect.stringContaining("certificate") };
      await expect(connect(record).call("models", {})).rejects.toMatchObject(failure);
    }
    expect([...stranger.received, ...misnamed.received]).toEqual([]);
  });

  test("recover when nothing was sent", async () => {
    const { record, received } = await standIn(ok);
    const stale = { ...record, addresses: [await rudeAddress()] };
    await connect(stale, { recover: async () => record }).call("add-machine", { model: "m" });
    expect(received).toHaveLength(1);
  });

  test("are never repeated once sent", async () => {
    const { record, received } = await standIn((_, response) => response.destroy());
    const recover = vi.fn(async () => record);
    const failure = { code: "unreachable", hint: expect.stringContaining("may or may not") };
    await expect(connect(record, { recover }).call("add-machine", { model: "m" })).rejects.toMatchObject(failure);
    expect([received.length, recover.mock.calls.length]).toEqual([1, 0]);
  });

  test("report that a live controller is slow, and wait for it", async () => {
    let finish: (() => void) | undefined;
    const { record } = await standIn((request, response) => {
      finish = () => ok(request, response);
    });
    const onSlow = vi.fn((waitedMs) => waitedMs >= 100 && finish?.());
    expect(await connect(record, { times: { ...times, probeMs: 50 }, onSlow }).call("models", {})).toEqual([]);
    expect(onSlow).toHaveBeenCalledWith(50);
  });

  test.each([
    { name: "stops answering handshakes", limit: { silenceMs: 200 }, detail: "no sign of life" },
    { name: "never finishes", limit: { callMs: 200 }, detail: "has not finished" },
  ])("give up on a controller that $name", async ({ limit, detail }) => {
    const { record, server } = await standIn(() => limit.silenceMs && server.close());
    const connection = connect(record, { times: { ...times, probeMs: 50, ...limit } });
    await expect(connection.call("models", {})).rejects.toMatchObject({ detail: expect.stringContaining(detail) });
  });

  test("upload a charm only if the controller lacks it", async () => {
    const { record, received } = await standIn(({ method, name }, response) => {
      response.writeHead(method === "HEAD" && name === "new" ? 404 : 200).end();
    });
    for (const hash of ["old", "new"]) await connect(record).uploadCharm(Buffer.from("zip"), hash);
    expect(received.map(({ method, name, body }) => `${method} ${name} ${body}`)).toEqual([
      "HEAD old ",
      "HEAD new ",
      "PUT new zip",
    ]);
  });
});

describe("streams", () => {
  const params = { model: "m" };

  test("join split lines and characters, and skip heartbeats", async () => {
    const { record } = await standIn((_, response) => {
      for (const byte of Buffer.from(`\n${eventLines("é", 2)}\n{"end":true}\n`)) response.write(Buffer.of(byte));
      response.end();
    });
    expect(await collect(connect(record).stream("wait", params))).toEqual(["é", 2]);
  });

  test.each([
    { name: "an error line", text: '{"error":{"code":"not-found","message":"gone"}}\n', code: "not-found" },
    { name: "a missing end", text: eventLines(1), code: "unreachable" },
  ])("fail on $name", async ({ text, code }) => {
    const { record } = await standIn((_, response) => response.end(text));
    await expect(collect(connect(record).stream("wait", params))).rejects.toMatchObject({ code });
  });

  test("fail when the heartbeats stop", async () => {
    const { record } = await standIn((_, response) => response.write("\n"));
    const events = connect(record, { times: { ...times, silenceMs: 100 } }).stream("wait", params);
    await expect(collect(events)).rejects.toMatchObject({ detail: expect.stringContaining("nothing heard") });
  });

  test("are not followed on a controller that never answered", async () => {
    const { record } = await standIn(ok);
    const connection = connect({ ...record, addresses: [await rudeAddress()] });
    await expect(collect(follow(connection, "wait", () => params))).rejects.toMatchObject({ code: "unreachable" });
  });

  test("a wait outlasts a shutdown and a crash", async () => {
    const waiting = eventLines({ state: "waiting", unmet: [], total: 1 });
    const replies = [
      `${waiting}{"error":{"code":"unavailable","message":"stopping"}}\n`,
      "",
      eventLines({ state: "settled" }),
    ];
    const { record } = await standIn((_, response) => response.end(replies.shift()));
    const onLost = vi.fn();
    const outcome = await waitForModel(connect(record), params, { timeoutMs: 60_000, onLost });
    expect(outcome).toEqual({ last: { state: "settled" }, isLost: false });
    expect(onLost).toHaveBeenCalledOnce();
  });

  test.each([0, 1])("a wait of %i ms still reports what is unmet", async (timeoutMs) => {
    const last = { state: "waiting", unmet: [{ subject: "unit a/0", reason: "install" }], total: 1 };
    const { record } = await standIn((_, response) => response.write(eventLines(last)));
    expect(await waitForModel(connect(record), params, { timeoutMs })).toEqual({ last, isLost: false });
  });

  test("a log resumes with no line lost or doubled, even among equal ones", async () => {
    const log = ["a", "b", "c", "c", "c", "d"].map((message) => ({ time: 5, message }));
    const { record } = await standIn(({ body }, response) => {
      response.end(eventLines(JSON.parse(body).backlog === null ? log : log.slice(1, 4)));
    });
    const seen = [];
    for await (const entries of followLog(connect(record), { model: "m", backlog: 3 })) {
      seen.push(...entries);
      if (seen.at(-1)?.message === "d") break;
    }
    expect(seen).toEqual(log.slice(1));
  });
});
