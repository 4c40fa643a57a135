/** Where things are on a machine. Charms rely on the paths of charm folders, tools and logs, which are Juju's. */
import { join, relative } from "node:path";
import { machineTag, unitTag } from "../../base/names.ts";

export function agentFolder(root: string): string {
  return join(root, "var/lib/juju");
}

export class Layout {
  readonly root: string;
  readonly agents: string;
  readonly tools: string;
  readonly archives: string;
  readonly logs: string;
  /** Where charms look for `juju-exec`. */
  readonly programs: string;
  /** Mode 0700: it holds the credential and the sockets. */
  readonly own: string;
  readonly machineTools: string;
  readonly toolSocket: string;

  constructor(root: string, machine: string) {
    this.root = root;
    this.agents = join(agentFolder(root), "agents");
    this.tools = join(agentFolder(root), "tools");
    this.archives = join(agentFolder(root), "charms");
    this.logs = join(root, "var/log/juju");
    this.programs = join(root, "usr/bin");
    this.own = join(this.agents, machineTag(machine));
    this.machineTools = join(this.tools, machineTag(machine));
    this.toolSocket = join(this.own, "tools.sock");
  }

  /** False if the machine is only a folder on a host that it shares. */
  get isWholeMachine(): boolean {
    return this.root === "/";
  }

  unit(unit: string): string {
    return join(this.agents, unitTag(unit));
  }

  charm(unit: string): string {
    return join(this.unit(unit), "charm");
  }

  unitTools(unit: string): string {
    return join(this.tools, unitTag(unit));
  }
}

/** A socket's path must fit in about 100 bytes. The agent works in its own folder, so a relative one always does. */
export function socketPath(path: string): string {
  const nearby = `./${relative(process.cwd(), path)}`;
  return nearby.length < path.length ? nearby : path;
}
