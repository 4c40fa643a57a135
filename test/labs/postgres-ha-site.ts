/** A local controller of three members on a throw-away PostgreSQL, a stream of changes to it, and a link to cut. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { hasCode } from "../../src/base/errors.ts";
import { Connection } from "../../src/client/connection.ts";
import { ClientFiles, type ControllerRecord } from "../../src/client/files.ts";
import { ControllerFolder } from "../../src/host/controller-folder.ts";
import { endProcess, type ProcessId } from "../../src/host/processes.ts";
import { Releases } from "../../src/host/upgrade-releases.ts";
import { serverName } from "../../src/protocol/wire.ts";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import { PostgresServer } from "./postgres-server.ts";

export const name = "ha";
const ip = (...words: string[]): void => void execFileSync("ip", words);

/** A network namespace, joined to this one by a link of its own. Both go with this process, however it ends. */
export class Island {
  readonly #holder = spawn("unshare", ["--net", "sh", "-c", "echo; exec cat"], { stdio: ["pipe", "pipe", "inherit"] });
  readonly #enter = [`--target=${this.#holder.pid}`, "--net"];
  /** In the range that is set aside for tests. */
  readonly near = `198.18.${process.pid % 256}.1`;
  readonly far = `198.18.${process.pid % 256}.2`;

  async link(): Promise<void> {
    await once(this.#holder.stdout, "data");
    const link = `gha${process.pid}`;
    ip("link", "add", link, "type", "veth", "peer", "name", "eth0", "netns", `${this.#holder.pid}`);
    ip("address", "add", `${this.near}/30`, "dev", link);
    ip("link", "set", link, "up");
    this.#ip("address", "add", `${this.far}/30`, "dev", "eth0");
    for (const device of ["lo", "eth0"]) this.#ip("link", "set", device, "up");
  }

  /** Nothing more leaves it, and no open connection is told. */
  cut(isCut: boolean): void {
    this.#ip("route", isCut ? "add" : "delete", "blackhole", `${this.near}/32`);
  }

  run(...command: string[]): void {
    spawn("nsenter", [...this.#enter, ...command], { detached: true, stdio: "ignore" }).unref();
  }

  remove(): void {
    this.#holder.stdin.end();
  }

  #ip(...words: string[]): void {
    execFileSync("nsenter", [...this.#enter, "ip", ...words]);
  }
}

export class HaSite {
  readonly sandbox = new Sandbox();
  readonly model = new Model(this.sandbox, "m");
  readonly island = new Island();
  readonly folder = new ControllerFolder(join(this.sandbox.data, "local", name));
  server!: PostgresServer;
  url = "";

  async start(): Promise<void> {
    await this.island.link();
    this.server = await PostgresServer.start({ addresses: [this.island.near] });
    this.url = await this.server.createDatabase(this.island.near);
  }

  async bootstrap(): Promise<string> {
    const config = this.sandbox.write(
      "config.yaml",
      JSON.stringify({ "database-url": this.url, "api-listen-address": this.island.near }),
    );
    const made = await this.sandbox.run("bootstrap", "local", name, "--config", config, "--default-model", "m");
    const grown = await this.sandbox.run("enable-ha", "--to", `${this.island.near},${this.island.far}`);
    return [made, grown].map(({ stdout, stderr }) => stdout + stderr).join("");
  }

  async close(): Promise<void> {
    await this.sandbox.close().finally(async () => {
      await this.server?.destroy();
      this.island.remove();
    });
  }

  get record(): ControllerRecord {
    return new ClientFiles(this.sandbox.data).controller(name) as ControllerRecord;
  }

  /** Through that member alone, or else through any. */
  connect(member?: string, record = this.record): Connection {
    // A tunnel's address is one that the controller does not tell of, so the connection keeps to it.
    const addresses = member ? [`localhost:${this.folder.member(member).daemonState()?.port}`] : record.addresses;
    return new Connection({ ...record, addresses }, name);
  }

  process(member: string): ProcessId {
    return this.folder.member(member).daemonState()?.process as ProcessId;
  }

  output(member: string): string {
    return readFileSync(this.folder.member(member).path("output"), "utf8");
  }

  /** `from` is an address of this host. */
  ask(member: string, path: string, { from = "127.0.0.1", auth = "", headers = {} } = {}): Promise<string> {
    const where = { host: "127.0.0.1", port: this.folder.member(member).daemonState()?.port, localAddress: from };
    const options = { ...where, path, auth, headers, method: auth ? "POST" : "GET", agent: false };
    return new Promise((resolve, reject) => {
      request({ ...options, ca: this.record.caCert, servername: serverName }, async (reply) =>
        resolve(`${reply.statusCode} ${await text(reply)}`.trim()),
      )
        .on("error", reject)
        .end();
    });
  }

  /** Resolves to the owner, once that many members are well. */
  async whole(count = 3): Promise<string> {
    return until(`${count} members`, async () => {
      const members = await this.connect()
        .call("members", {})
        .catch(() => []);
      const isWhole = members.filter(({ role }) => role === "standby").length === count - 1;
      return isWhole && members.find(({ role }) => role === "owner")?.name;
    });
  }

  /** Leaves that member on the island, as the owner. */
  async maroon(member: string): Promise<void> {
    for (const each of ["0", "1", "2"]) await endProcess(this.process(each), "SIGTERM", 20_000);
    const folder = this.folder.member(member);
    const releases = new Releases(folder);
    const { current } = releases.record() ?? {};
    const before = this.process(member).pid;
    this.island.run(process.execPath, current ? releases.path(current, "controller") : "", folder.root);
    await until("it to start", () => folder.daemonState()?.ready && this.process(member).pid !== before);
    await this.sandbox.run("start-controller");
  }
}

/** Adds a secret and reconfigures an application, over and over, and remembers what was acknowledged. */
export class Stream {
  readonly acknowledged: string[] = [];
  readonly #site: HaSite;
  readonly #done: Promise<void>;
  readonly #answeredAt = new Map<number, number>();
  #serial = 0;
  #stopped = false;

  constructor(site: HaSite) {
    this.#site = site;
    this.#done = this.#run();
  }

  /** Does the damage. Resolves to the seconds until a later change was acknowledged, and until every unit had run its hook. */
  async survive(damage: () => unknown): Promise<{ answered: number; hooks: number }> {
    const startedAt = performance.now();
    await damage();
    const last = this.#serial;
    await until("work to resume", async () => {
      // A look that is stuck on the old owner would be counted as downtime.
      const status = await new Connection(this.#site.record, name, { times: { probeMs: 250, callMs: 1000 } })
        .call("status", { model: "m" })
        .catch(() => undefined);
      const units = Object.values(status?.status.applications.app?.units ?? {});
      return units.length > 0 && units.every((unit) => Number(unit["workload-status"].message) > last);
    });
    const since = (time: number): number => Math.round((time - startedAt) / 100) / 10;
    const later = [...this.#answeredAt].flatMap(([serial, time]) => (serial > last ? time : []));
    return { answered: since(Math.min(...later)), hooks: since(performance.now()) };
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#done;
  }

  /** No round waits for the last, which may be stuck on a frozen member, as one user's command holds up no other's. */
  async #run(): Promise<void> {
    const rounds: Promise<void>[] = [];
    for (; !this.#stopped; await pause(400)) rounds.push(this.#round(++this.#serial));
    await Promise.all(rounds);
  }

  async #round(serial: number): Promise<void> {
    const connection = this.#site.connect();
    try {
      await connection.call("add-secret", { model: "m", name: `s${serial}`, content: { key: "dmFsdWU=" } });
      this.acknowledged.push(`s${serial}`);
      this.#answeredAt.set(serial, performance.now());
      const set = { script: `on config-changed status-set active ${serial}` };
      await connection.call("set-config", { model: "m", application: "app", set });
    } catch (error) {
      if (!hasCode(error, "unreachable", "unavailable", "storage-failed")) throw error;
    }
  }
}
