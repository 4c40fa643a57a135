/** An LXD cloud on the lab, and ways to act behind its back. */
import { randomBytes, randomUUID } from "node:crypto";
import { vi } from "vitest";
import type { CloudDefinition, Credential } from "../../src/base/cloud-definition.ts";
import type { Instance, Mark } from "../../src/base/instances.ts";
import type { Strings } from "../../src/base/records.ts";
import type { Cloud, InstanceRef, InstanceSpec } from "../../src/clouds/cloud.ts";
import { finalizeCredential, openCloud } from "../../src/clouds/registry.ts";
import { lab } from "./lab.ts";

export const env = await lab.env();

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 120_000, interval: 100 });
}

export function redeem(token: string): Promise<Credential> {
  const definition: CloudDefinition = {
    type: "lxd",
    authTypes: [],
    endpoint: env.LXD_LAB_URL,
    regions: [],
    config: {},
    caCertificates: [],
  };
  return finalizeCredential(definition, { "auth-type": "interactive", "trust-token": token });
}

export async function query(path: string) {
  return JSON.parse(await lab.lxc("query", path));
}

/** Makes a project that shares the default one's images and profiles. */
export async function addProject(name: string, ...settings: string[]): Promise<void> {
  const flags = ["features.images=false", "features.profiles=false", ...settings].flatMap((each) => ["-c", each]);
  await lab.lxc("project", "create", name, ...flags);
}

export class LxdRig {
  readonly controller = randomUUID();
  readonly cloud: Cloud;
  readonly #project: string;

  constructor(settings: Strings = {}, credential: Credential | null = null) {
    this.#project = settings.project ?? "default";
    this.cloud = openCloud({
      name: "lab",
      type: "lxd",
      settings: { endpoint: env.LXD_SOCKET, ...settings },
      credential,
    });
  }

  lxc(command: string, ...args: string[]): Promise<string> {
    return lab.lxc(command, "--project", this.#project, ...args);
  }

  spec(change: Partial<InstanceSpec> = {}, markChange: Partial<Mark> = {}): InstanceSpec {
    const attempt = randomBytes(3).toString("hex");
    const mark = {
      version: 1,
      controller: this.controller,
      model: "m",
      machine: "0",
      attempt,
      name: `grigri-m-0-${attempt}`,
      ...markChange,
    } as const;
    return { mark, base: "debian@12", constraints: {}, seed: "", script: "", ...change };
  }

  async create(spec = this.spec()): Promise<InstanceRef> {
    return { mark: spec.mark, id: (await this.cloud.create(spec)).id };
  }

  async find({ mark }: Pick<InstanceRef, "mark">): Promise<Instance | undefined> {
    return (await this.cloud.list(this.controller)).find(({ name }) => name === mark.name);
  }

  async names(): Promise<string[]> {
    return (await this.lxc("list", "--format=csv", "--columns=n")).split("\n").filter(Boolean);
  }

  /** Deletes every instance in the project: the lab is the tests' alone. */
  async tearDown(): Promise<void> {
    await Promise.all((await this.names()).map((name) => this.lxc("delete", "--force", name)));
  }
}
