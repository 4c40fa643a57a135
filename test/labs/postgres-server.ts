/** A throw-away PostgreSQL, from Debian's package. */
import { execFile } from "node:child_process";
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const installed = "/usr/lib/postgresql";
/** PostgreSQL refuses to run as root. */
const owner = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
/** It needs encoding, and is easy to search for in what must not hold it. */
export const databasePassword = "pg-s3cret/@x";

export interface PostgresOptions {
  /** Addresses of this host to listen on, besides loopback. */
  readonly addresses?: readonly string[];
  /** In PEM. Turns TLS on. */
  readonly tls?: { readonly cert: string; readonly key: string };
}

export class PostgresServer {
  readonly port: number;
  readonly #root = mkdtempSync(join(tmpdir(), "grigri-postgres-"));
  #databases = 0;

  private constructor(port: number) {
    this.port = port;
  }

  static async start({ addresses = [], tls }: PostgresOptions = {}): Promise<PostgresServer> {
    const server = new PostgresServer(await freePort());
    const root = server.#root;
    if (owner) chownSync(root, owner.uid, owner.gid);
    await server.#run("initdb", "--no-sync", "--username=postgres", "--encoding=UTF8", "--locale=C", "--auth=trust");
    const data = (name: string): string => join(root, "data", name);
    writeFileSync(data("pg_hba.conf"), "local all postgres trust\nhost all all all scram-sha-256\n");
    for (const [name, pem] of tls ? Object.entries({ "server.crt": tls.cert, "server.key": tls.key }) : []) {
      writeFileSync(data(name), pem, { mode: 0o600 });
      if (owner) chownSync(data(name), owner.uid, owner.gid);
    }
    appendFileSync(
      data("postgresql.conf"),
      `port = ${server.port}\nlisten_addresses = '${["127.0.0.1", ...addresses].join()}'\n` +
        `unix_socket_directories = '${root}'\nshared_buffers = 32MB\nssl = ${tls ? "on" : "off"}\n`,
    );
    await server.resume();
    await server.sql("postgres", `CREATE ROLE grigri LOGIN PASSWORD '${databasePassword}'`);
    return server;
  }

  /** The URL of a new, empty database, whose owner is no superuser. */
  async createDatabase(host = "127.0.0.1"): Promise<string> {
    const name = `db${++this.#databases}`;
    await this.sql("postgres", `CREATE DATABASE ${name} OWNER grigri`);
    return `postgres://grigri:${encodeURIComponent(databasePassword)}@${host}:${this.port}/${name}`;
  }

  /** As the superuser. `database` is a name or a URL. */
  async sql<T = Record<string, unknown>>(database: string, text: string): Promise<T[]> {
    const name = /\/(\w+)(\?|$)/.exec(database)?.[1] ?? database;
    const client = new pg.Client({ host: this.#root, port: this.port, user: "postgres", database: name });
    await client.connect();
    try {
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  /** `immediate` is a crash, from which the next start recovers. */
  stop(mode: "fast" | "immediate" = "fast"): Promise<void> {
    return this.#run("pg_ctl", "stop", `--mode=${mode}`);
  }

  resume(): Promise<void> {
    return this.#run("pg_ctl", "start", `--log=${join(this.#root, "log")}`);
  }

  async restart(mode: "fast" | "immediate" = "fast"): Promise<void> {
    await this.stop(mode);
    await this.resume();
  }

  async destroy(): Promise<void> {
    if (existsSync(join(this.#root, "data/postmaster.pid"))) await this.stop("immediate");
    rmSync(this.#root, { recursive: true, force: true });
  }

  async #run(program: string, ...args: string[]): Promise<void> {
    if (!existsSync(installed)) throw new Error("these tests need PostgreSQL: apt-get install postgresql");
    const newest = String(Math.max(...readdirSync(installed).map(Number)));
    const options = { ...owner, cwd: this.#root, env: { PGDATA: join(this.#root, "data") } };
    await promisify(execFile)(join(installed, newest, "bin", program), args, options);
  }
}

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}
