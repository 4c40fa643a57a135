/** The command line on a project of its own, whose servers boot. */
import { setTimeout as pause } from "node:timers/promises";
import { afterAll, beforeAll, expect, type TestContext } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { Model } from "../e2e/harness/model.ts";
import { kill, Sandbox } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import type { Hypervisor } from "./hypervisor/hypervisor.ts";
import { openstackHypervisor } from "./hypervisor/openstack.ts";
import { type Json, openstack, type Project } from "./openstack.ts";

/** Whatever the image is called, a guest has the host's files. */
export const labBase = ["--model-default", "default-base=debian@12"];
export const publicIp = "allocate-public-ip=true";
export const charm = (name: string): string => packageFile(`test/labs/charms/${name}`);
/** Only catches a hang. Each look costs the lab's services real time. */
export const patiently = { timeout: 300_000, interval: 1000 };

const projects = new Set<string>();
let hypervisor: Hypervisor;

/** A file's tests share the hypervisor. They spend most of their time waiting, so they run side by side. */
export function useHypervisor(): void {
  beforeAll(async () => {
    hypervisor = await openstackHypervisor((id) => projects.has(id));
  });
  afterAll(() => hypervisor?.close());
}

export class Scene extends Sandbox {
  /** A teardown may wait out the cloud's settling time. */
  protected override readonly commandMs = patiently.timeout;
  readonly project: Project;
  readonly hypervisor = hypervisor;

  /** The client knows the project as the cloud `lab`. */
  static async open({ onTestFinished }: TestContext): Promise<Scene> {
    const project = await openstack.project();
    const scene = new Scene(project);
    projects.add(project.projectId);
    onTestFinished(() => scene.close().finally(() => projects.delete(project.projectId)));
    const { OS_AUTH_URL: endpoint, OS_USERNAME: username, OS_PASSWORD: password } = project.env;
    const config = { "settling-time": "20s" };
    const clouds = {
      lab: { type: "openstack", "auth-types": ["userpass"], endpoint, config, regions: { RegionOne: {} } },
    };
    const credentials = { lab: { mine: { "auth-type": "userpass", username, password, "tenant-name": project.name } } };
    await scene.run("add-cloud", "lab", "--client", "--file", scene.write("c.yaml", JSON.stringify({ clouds })));
    await scene.run(
      "add-credential",
      "lab",
      "--client",
      "--file",
      scene.write("k.yaml", JSON.stringify({ credentials })),
    );
    return scene;
  }

  private constructor(project: Project) {
    super();
    this.project = project;
  }

  async addModel(name: string, ...args: string[]): Promise<Model> {
    await this.run("add-model", name, ...args);
    return new Model(this, name);
  }

  servers(): Promise<Json[]> {
    return this.project.list("compute", "/servers/detail", "servers");
  }

  groups(): Promise<Json[]> {
    return this.project.list("network", "/security-groups", "security_groups");
  }

  /** Runs a command until `moment` resolves, and then kills it. */
  async interrupt<T>(args: string[], moment: () => Promise<T>): Promise<T> {
    const result = this.attempt(args);
    const isIt = ({ argv }: { argv: readonly string[] }): boolean => argv.slice(2).join() === args.join();
    const command = await until("the command", () => this.census.processes().find(isIt));
    const seen = await moment().finally(() => kill([command]));
    expect(await result).toMatchObject({ status: null });
    return seen;
  }

  /** Resolves to the id of the project's first server, once a command succeeds on it. */
  async serverThat(...command: string[]): Promise<string> {
    const { id } = await until("a server", async () => (await pause(1000).then(() => this.servers()))[0]);
    await until(`its server to pass ${command.join(" ")}`, () => hypervisor.exec(id, ...command).then(() => true));
    return id;
  }
}

export async function settled(model: Model): Promise<void> {
  await model.run("wait", "--timeout", "280s");
}

/** What the `site` charm serves at an address, or undefined if packets get no answer. */
export function served(host: string, path = "name"): Promise<string | undefined> {
  const url = `http://${host.includes(":") ? `[${host}]` : host}:8080/${path}`;
  return fetch(url, { headers: { connection: "close" }, signal: AbortSignal.timeout(2000) }).then(
    async (response) => (await response.text()).trim(),
    () => undefined,
  );
}

/** A server's addresses, as Nova lists them. */
export function addressesOf(server: Json): { fixed: string; floating: string; v6: string } {
  const find = (version: number, type: string): string =>
    server.addresses.private.find((each: Json) => each.version === version && each["OS-EXT-IPS:type"] === type)?.addr;
  return { fixed: find(4, "fixed"), floating: find(4, "floating"), v6: find(6, "fixed") };
}
