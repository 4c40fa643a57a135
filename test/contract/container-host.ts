/** A machine that holds containers: the agent's own code in a folder, a socket of the test's, and devices in memory. */
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { serveLxd } from "../../src/agent/system/containers/serve.ts";
import { Layout } from "../../src/agent/system/layout.ts";
import type { Mark } from "../../src/base/instances.ts";
import type { InstanceSpec } from "../../src/clouds/cloud.ts";
import type { Devices, Link } from "../../src/clouds/devices.ts";
import { openHostLxd } from "../../src/clouds/lxd/on-machine.ts";

const hostMark: Mark = { version: 1, controller: "c", model: "m", machine: "3", attempt: "a", name: "grigri-3" };

export function containerSpec(number: number, change: Partial<InstanceSpec> = {}): InstanceSpec {
  const mark = { ...hostMark, machine: `3/lxd/${number}`, name: `grigri-3-lxd-${number}` };
  return { mark, base: "debian@12", constraints: {}, seed: "", script: "", ...change };
}

export class MemoryDevices implements Devices {
  readonly held = new Map<string, { mark: Mark; spaces: readonly string[] }>();
  readonly #links: Link[];

  constructor(links: Link[]) {
    this.#links = links;
  }

  async list() {
    return [...this.held.values()].map(({ mark }) => mark);
  }

  async register(_host, mark: Mark, spaces: readonly string[]) {
    this.held.set(mark.name, { mark, spaces });
    return this.#links;
  }

  async remove(_host, { name }: Mark) {
    this.held.delete(name);
  }
}

/** Without a `socket`, it has no LXD. It lasts until the test ends. */
export function containerHost(socket?: string, devices?: Devices) {
  const layout = new Layout(mkdtempSync(join(tmpdir(), "host-")), "3");
  onTestFinished(() => rmSync(layout.root, { recursive: true, force: true }));
  mkdirSync(layout.own, { recursive: true });
  const plant = (home: string, target: string): void => {
    mkdirSync(join(layout.root, home), { recursive: true });
    symlinkSync(target, join(layout.root, home, "unix.socket"));
  };
  if (socket) plant("var/lib/lxd", socket);
  const wire = (message: unknown) => JSON.parse(JSON.stringify(message ?? null));
  const host = {
    name: "machine 3",
    instance: { mark: hostMark, id: "host" },
    ask: async (request: unknown) => wire(await serveLxd(layout, wire(request), () => {})),
    settings: () => ({}),
    devices: () => devices,
    trace: () => {},
  };
  return { host, root: layout.root, plant, cloud: openHostLxd(host) };
}
