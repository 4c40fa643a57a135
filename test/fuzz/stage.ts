/** A simulated controller with a small model, behind the real API server on a unix socket. */
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setImmediate, setTimeout } from "node:timers/promises";
import { connect } from "node:tls";
import { WebSocket } from "ws";
import { type ErrorJson, GrigriError } from "../../src/base/errors.ts";
import { same } from "../../src/base/records.ts";
import { parseCharm } from "../../src/charm/charm-files.ts";
import { ApiServer } from "../../src/controller/api/server.ts";
import { CharmStore } from "../../src/controller/daemon/charm-store.ts";
import { FileStore } from "../../src/controller/daemon/file-store.ts";
import { createCertificates, localNames } from "../../src/host/certificates.ts";
import { FileVault } from "../../src/host/vault.ts";
import { World } from "../../src/model/world.ts";
import { serverName } from "../../src/protocol/wire.ts";
import { charmSha256 } from "../sim/charm.ts";
import { Site } from "../sim/site.ts";
import type { Round } from "./round.ts";
import { charmFiles } from "./samples.ts";

export const { definition } = parseCharm(
  new Map(Object.entries(charmFiles).map(([name, value]) => [name, JSON.stringify(value)])),
  "sim",
);

export const certificatesOf = (folder: string) =>
  createCertificates(join(folder, "certificates.json"), "fuzz", localNames(serverName), Date.now());

/** After this, the stage is of no more use. */
class Broken extends Error {}

// The real build puts the dashboard's files here.
globalThis.packedDashboard ??= JSON.stringify({ build: "", files: {} });

export type Line = Awaited<ReturnType<Stage["dial"]>>;

export class Stage {
  readonly site = new Site(0, true);
  model = "";
  token = "";
  readonly #round: Round;
  readonly #bugs: unknown[] = [];
  /** What operations have written since the input began: each row as it was, and as it is. */
  readonly #written = new Map<string, { before: unknown; after: unknown }>();
  readonly #sockets = new Set<WebSocket>();
  readonly #ended = new AbortController();
  #controller;
  #server;
  #tls;
  #agent;

  private constructor(round: Round) {
    this.#round = round;
  }

  /** Tries the round's inputs, and then checks that all that they left can be read, and is on disk. */
  static async play(round: Round, begin: (stage: Stage) => Promise<(left: number) => Promise<void>>): Promise<void> {
    const stage = new Stage(round);
    try {
      await stage.#open();
      const next = await begin(stage);
      for (let left = round.inputs; left > 0; left--) await next(left);
      await stage.attempt("reading what the round left", () => stage.#audit());
    } catch (error) {
      if (!(error instanceof Broken)) throw error;
    } finally {
      stage.#ended.abort(new GrigriError("unavailable", "the round is over"));
      for (const socket of stage.#sockets) socket.terminate();
      stage.#agent?.destroy();
      await stage.#server?.close();
      stage.site.close();
    }
  }

  /** Beside the round's property: the controller lives, has met no bug, and changed nothing if it refused. */
  async attempt(input: string, work: () => Promise<unknown>): Promise<void> {
    let isBroken = false;
    await this.#round.attempt(input, async () => {
      this.#written.clear();
      const [outcome] = await this.drive(Promise.allSettled([work()])).catch((error) => {
        isBroken = true;
        throw error;
      });
      isBroken = this.site.running?.controller !== this.#controller;
      if (isBroken) throw new Error("the controller died");
      const [bug] = this.#bugs.splice(0);
      if (bug) throw new Error("the controller met a bug", { cause: bug });
      if (outcome.status === "fulfilled") return;
      const changed = [...this.#written].find(([, { before, after }]) => !same(before, after));
      throw changed ? new Error(`a refusal changed ${changed[0]}`, { cause: outcome.reason }) : outcome.reason;
    });
    if (isBroken) throw new Broken();
  }

  /** Virtual time passes between turns of the event loop, until the work is done. */
  async drive<T>(work: Promise<T>): Promise<T> {
    const { scheduler } = this.site;
    let isDone = false;
    const done = () => (isDone = true);
    work.then(done, done);
    for (let turns = 0; !isDone; turns++) {
      await scheduler.run(scheduler.sleep(10));
      await (turns < 20 ? setImmediate() : setTimeout(1));
    }
    return work;
  }

  /** What was written so far was the fuzzer's own doing, and not the input's. */
  forgetWrites(): void {
    this.#written.clear();
  }

  /** As the admin, and not through the server. */
  call(name: string, params: object = {}) {
    return this.site.call(name as never, { model: "m", ...params } as never);
  }

  /** Resolves to the reply's body, or rejects with its error. */
  async http(method: string, path: string, body: string | Buffer, headers: object = {}): Promise<string> {
    const options = { ...this.#tls, agent: this.#agent, auth: `admin:${this.token}`, method, path, headers };
    const [response] = await once(
      request(options)
        .on("error", () => {})
        .end(body),
      "response",
    );
    // A stream may never end.
    const reply =
      path.includes("/stream/") && response.statusCode === 200 ? await firstLine(response) : await text(response);
    if (reply.startsWith('{"error"')) throw GrigriError.fromJSON(JSON.parse(reply).error as ErrorJson);
    return reply;
  }

  /** `ask` resolves to the first frame that `isAnswer`, and rejects if the controller hangs up first. */
  async dial(path: string, heard: (frame) => void = () => {}, headers: object = {}) {
    const createConnection = () => connect({ ...this.#tls, path: this.#tls.socketPath });
    const socket = new WebSocket(`wss://localhost${path}`, { createConnection, headers });
    let waiting = { isAnswer: (_frame): boolean => false, resolve(_frame) {}, reject(_error) {} };
    this.#sockets.add(socket);
    socket.on("message", (data) => {
      const frame = JSON.parse(data.toString());
      heard(frame);
      if (waiting.isAnswer(frame)) waiting.resolve(frame);
    });
    socket.on("error", () => {}).on("close", () => waiting.reject(new GrigriError("cancelled", "it hung up")));
    await once(socket, "open");
    const isOpen = (): boolean => socket.readyState === socket.OPEN;
    const ask = (frames: readonly string[], isAnswer: (frame) => boolean) =>
      new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) => {
        if (!isOpen()) return reject(new GrigriError("cancelled", "it has hung up"));
        waiting = { isAnswer, resolve, reject };
        for (const frame of frames) socket.send(frame);
      });
    return { ask, isOpen, close: () => socket.terminate() };
  }

  async #open(): Promise<void> {
    const { site } = this;
    site.scheduler.tracing = false;
    site.script = async () => {};
    site.charms.set(charmSha256, definition);
    Object.assign(site.cloud, { cores: 100, freeMemory: 100_000 });
    const folder = mkdtempSync(join(this.#round.folder, "stage-"));
    site.ownPorts = () => ({ logs: this.#logs(), vault: new FileVault(join(folder, "key")) });
    await site.scheduler.run(this.#populate());
    this.#controller = site.running?.controller;
    const { state } = this.#controller.engine;
    const signed = state.signed.bind(state);
    // Each operation's transactions pass its author, and no one else's do.
    state.signed = (author, guard) =>
      signed((world, changes, at) => {
        for (const { table, model, key, before, after } of changes) {
          // An id is reserved before a cloud is asked, and is never used again whatever it answers.
          if (table === "counters") continue;
          const row = `${table} ${key} of ${model}`;
          this.#written.set(row, { before: this.#written.has(row) ? this.#written.get(row)?.before : before, after });
        }
        return author(world, changes, at);
      }, guard);

    const { authority, server } = await certificatesOf(this.#round.folder);
    const clock = { steady: () => 0 };
    const backend = {
      serving: async () => ({ controller: this.#controller, ended: this.#ended.signal }),
      charms: new CharmStore(join(folder, "charms"), clock),
      resources: new FileStore(join(folder, "resources"), "resource", clock),
      runtime: { find: () => undefined },
      bug: (error) => this.#bugs.push(error),
      heartbeatMs: 60_000,
    };
    this.#tls = { socketPath: join(folder, "s"), ca: authority.cert, servername: serverName };
    this.#agent = new Agent({ keepAlive: true });
    this.#server = new ApiServer(backend, server);
    await this.#server.listen({ path: this.#tls.socketPath });
  }

  #logs() {
    let kept = [];
    return {
      append: (_, entries) => {
        this.#bugs.push(...entries.filter(({ module }) => module === "grigri.bug").map(({ message }) => message));
        kept = [...kept, ...entries].slice(-50);
      },
      async *read() {
        yield kept;
      },
      forget() {},
    };
  }

  async #populate(): Promise<void> {
    const { site } = this;
    await site.bootstrap();
    while (!site.running) await site.scheduler.sleep(100);
    this.model = (await this.call("add-model", { name: "m" })).model.uuid;
    await this.call("deploy", { application: "db", charm: charmSha256, storage: { data: "1G" } });
    await this.call("deploy", { application: "web", charm: charmSha256, units: 2 });
    await this.call("integrate", { ends: ["db:out", "web:in"] });
    await this.call("add-secret", { name: "vault", content: { key: "AAAA" } });
    await this.call("update-secret", { secret: "vault", content: { key: "BBBB" } });
    await this.call("add-user", { user: "bob" });
    await site.watch("wait", { model: "m" }, 600_000);
    await this.call("run", { units: ["web/0"], action: "poke" });
    this.token = (await this.call("login")).token;
  }

  async #audit(): Promise<void> {
    for (const { row } of this.#controller.engine.state.world.models()) {
      for (const name of ["status", "export-bundle", "history", "operations", "secrets", "storage", "why"]) {
        // A model that was being destroyed may go meanwhile.
        const result = await this.call(name, { model: row.uuid }).catch((error) => {
          if (error.code === "internal") throw error;
        });
        JSON.stringify(result);
      }
    }
    await this.call("metrics");
    const dump = (world) =>
      [world.tables, ...world.models().sort((a, b) => a.row.uuid.localeCompare(b.row.uuid))].flatMap((tables) =>
        Object.values(tables).flatMap(
          (table) =>
            table
              .keys?.()
              .sort()
              .map((key) => table.get(key)) ?? [],
        ),
      );
    const { state } = this.#controller.engine;
    await this.#controller.stop();
    const [stored, held] = [dump(new World(await this.site.disk.store.load())), dump(state.world)];
    const differing = held.find((row, index) => !same(row, stored[index]));
    if (differing) throw new Error(`the disk lacks ${JSON.stringify(differing)}`);
  }
}

async function firstLine(response): Promise<string> {
  let received = "";
  // A stream that has nothing to say yet has been accepted.
  const timer = globalThis.setTimeout(() => response.destroy(), 20);
  response.on("error", () => {});
  response.on("data", (chunk) => {
    received += chunk;
    if (received.includes("\n")) response.destroy();
  });
  await new Promise((resolve) => response.once("close", resolve));
  clearTimeout(timer);
  return received.includes("\n") ? (received.split("\n")[0] ?? "") : "";
}
