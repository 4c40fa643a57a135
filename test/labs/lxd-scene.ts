/** The command line on the lab's LXD, and what LXD itself says is there. */
import { once } from "node:events";
import { cpSync } from "node:fs";
import { Agent, get } from "node:http";
import { basename, dirname } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { endProcess } from "../../src/host/processes.ts";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { patienceMs, until } from "../e2e/harness/until.ts";
import { lab } from "./lab.ts";

export const labBase = ["--model-default", "default-base=debian@12"];
export const goesActive = "on start status-set active";
/** Only catches a hang. */
export const patiently = { timeout: 300_000, interval: 500 };

export interface Container {
  readonly name: string;
  readonly status: string;
  readonly config: Readonly<Record<string, string>>;
  readonly mark: { controller: string; model: string; machine: string; name: string; role?: string } | undefined;
}

/**
 * LXD 5 accepts no connection while an earlier one has sent nothing, and a command may be frozen at just that point.
 * So looks go over one connection that stays open.
 */
const agent = new Agent({ keepAlive: true, maxSockets: 1 });

export async function look(path: string): Promise<{ status: number; body: string }> {
  const signal = AbortSignal.timeout(patienceMs);
  const [reply] = await once(get({ agent, socketPath: (await lab.env()).LXD_SOCKET, path, signal }), "response");
  return { status: reply.statusCode, body: await text(reply) };
}

/** In every project. */
export async function containers(): Promise<Container[]> {
  const records: Container[] = JSON.parse((await look("/1.0/instances?recursion=1&all-projects=true")).body).metadata;
  return records
    .map(({ name, status, config }) => {
      const mark = config["user.grigri.mark"];
      return { name, status, config, mark: mark && JSON.parse(mark) };
    })
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** LXD refuses while it is busy with the instance. */
export async function deleteByHand(name: string): Promise<void> {
  await until(`LXD to delete ${name}`, () => lab.lxc("delete", "--force", name).then(() => true));
}

export class Scene extends Sandbox {
  static async open(): Promise<Scene> {
    await lab.up();
    expect(await containers(), "the lab must start empty").toEqual([]);
    return new Scene({ ...(await lab.env()) });
  }

  async addModel(name: string, ...args: string[]): Promise<Model> {
    await this.run("add-model", name, ...args);
    return new Model(this, name);
  }

  /** Returns the path of a charm whose profile adds the device /dev/probe-NAME. Its status lists those that it found. */
  profiled(name: string, config: object = {}): string {
    const devices = { [name]: { type: "unix-char", source: "/dev/null", path: `/dev/probe-${name}` } };
    const folder = dirname(this.write(`${name}/lxd-profile.yaml`, JSON.stringify({ config, devices })));
    cpSync(packageFile("test/labs/charms/profiled"), folder, { recursive: true });
    return folder;
  }

  /** Adds the lab's TLS port as a cloud, with a credential. Resolves to the name under which LXD trusts that. */
  async addRemote(cloud: string): Promise<string> {
    const clouds = { [cloud]: { type: "lxd", endpoint: (await lab.env()).LXD_LAB_URL } };
    const client = basename(this.folder);
    await this.run("add-cloud", cloud, "--file", this.write("clouds.yaml", JSON.stringify({ clouds })));
    await this.run("add-credential", cloud, "--file", await this.tokenFile(cloud, client));
    return client;
  }

  async tokenFile(cloud: string, client: string): Promise<string> {
    const mine = { "auth-type": "interactive", "trust-token": await lab.token(client) };
    return this.write("credentials.yaml", JSON.stringify({ credentials: { [cloud]: { mine } } }));
  }

  /** Runs a command, and kills it once `moment` has come. It is frozen for each look, so it cannot finish first. */
  async interrupt(args: string[], moment: () => Promise<boolean>): Promise<void> {
    const result = this.attempt(args);
    const command = await until("the command", () => this.census.processes().find(({ argv }) => argv[2] === args[0]));
    await until(`the moment to interrupt ${args[0]}`, async () => {
      await endProcess(command, "SIGSTOP", 0);
      const hasCome = await moment().catch(() => false);
      return endProcess(command, hasCome ? "SIGKILL" : "SIGCONT", 0).then((isOver) => hasCome || isOver);
    });
    expect(await result).toMatchObject({ status: null });
  }

  /** The names of the controllers in the client's files. */
  async controllers(): Promise<string[]> {
    return Object.keys((await this.json<{ controllers?: object }>("controllers")).controllers ?? {});
  }

  /** Leaves the lab empty for the next file, whatever happened in this one. */
  override async close(): Promise<void> {
    try {
      await lab.up();
      await super.close();
    } finally {
      await Promise.all((await containers()).map(({ name }) => deleteByHand(name)));
    }
  }
}

/** Unlike `wait`, this outlasts a hook that fails and is retried, and a controller that is still starting. */
export async function allActive(model: Model, units: number): Promise<void> {
  const states = async (): Promise<string[]> =>
    Object.values(await model.units()).map(
      (unit) => `${unit["workload-status"].current} ${unit["juju-status"].current}`,
    );
  await expect.poll(states, patiently).toEqual(Array(units).fill("active idle"));
}
