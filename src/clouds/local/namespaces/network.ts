/**
 * The machines' network: a bridge in a namespace of its own, the hub, so that the host's interfaces, routes and
 * firewall never change. Namespaces are held by processes, not by mounts, and so go when those do.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, fstatSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describeError, GrigriError } from "../../../base/errors.ts";
import { same } from "../../../base/records.ts";
import { isRunning, type ProcessId } from "../../../host/processes.ts";
import { removeTree } from "../folders.ts";
import { hasProgram, systemPath } from "../host.ts";
import type { Machine } from "../inventory.ts";
import { kill, launch } from "../launch.ts";
import { RunFile, writeScript } from "../run-file.ts";
import { asRoot } from "../user-namespace.ts";
import connectScript from "./connect.sh";
import hubScript from "./hub.sh";
import uplinkScript from "./uplink.sh";

const addressAt = (index: number): string => `10.213.${index >> 8}.${index & 255}`;
const prefixLength = 22;
/** slirp4netns answers at the second and third addresses of its network. */
const gateway = addressAt(2);
export const nameServer = addressAt(3);
const firstIndex = 10;
const mostMachines = 1000;

export function freeAddress(taken: ReadonlySet<string>): string {
  for (let index = firstIndex; index < firstIndex + mostMachines; index++) {
    if (!taken.has(addressAt(index))) return addressAt(index);
  }
  throw new GrigriError("cloud-refused", `the local cloud is full: it has addresses for ${mostMachines} machines`);
}

/** Lends a descriptor of the process's network namespace. It is never the host's, nor that of a reused PID. */
export async function withNetworkOf<T>(holder: ProcessId, work: (descriptor: number) => Promise<T>): Promise<T> {
  const descriptor = openSync(`/proc/${holder.pid}/ns/net`, "r");
  try {
    if (!isRunning(holder) || fstatSync(descriptor).ino === statSync("/proc/self/ns/net").ino) {
      throw new GrigriError("cloud-failed", `process ${holder.pid} no longer holds a network of the local cloud`);
    }
    return await work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

interface Run {
  readonly hub: ProcessId;
  /** Absent if the host cannot provide one. */
  readonly uplink?: ProcessId;
}

/** Changes need the shared lock. */
export class Network {
  readonly #folder: string;
  readonly #log: string;
  readonly #file: RunFile<Run>;

  constructor(cloudFolder: string) {
    this.#folder = join(cloudFolder, "network");
    this.#log = join(this.#folder, "network.log");
    this.#file = new RunFile(this.#folder, "processes");
  }

  /** Whether a machine that was plugged into `hub` has its network. */
  serves(hub: ProcessId): boolean {
    const run = this.#file.read();
    return run !== undefined && same(run.hub, hub) && isRunning(hub) && (!run.uplink || isRunning(run.uplink));
  }

  /** Repairs the network, and plugs the machine in unless it is in this very hub already. Returns the hub. */
  async connect(machine: Machine, init: ProcessId, pluggedInto?: ProcessId): Promise<ProcessId> {
    const { hub, uplink } = await this.ensureHub(() => init);
    if (!(uplink && isRunning(uplink))) await this.#startUplink(hub, machine.log);
    if (same(hub, pluggedInto)) return hub;
    await withNetworkOf(hub, (outer) => withNetworkOf(init, (inner) => plugIn(machine, init, outer, inner)));
    return hub;
  }

  async halt(): Promise<void> {
    const run = this.#file.read();
    for (const id of [run?.uplink, run?.hub]) if (id) await kill(id, "the local network");
    await removeTree(this.#folder);
  }

  /** An ordinary user's hub and machines share a user namespace. `member` finds a machine that is in it, if any runs. */
  async ensureHub(member: () => ProcessId | undefined): Promise<Run> {
    const run = this.#file.read();
    if (run && isRunning(run.hub)) return run;
    await this.halt();
    const hub = await launch({
      what: "the local network",
      command: asRoot(["unshare", "--net", "sh", writeScript(this.#folder, "hub.sh", hubScript)], member()),
      log: this.#log,
      record: (id) => this.#file.write({ hub: id }),
    });
    return { hub };
  }

  /** Machines are of use without a way out, so a failure is only noted, in the machine's log. */
  async #startUplink(hub: ProcessId, machineLog: string): Promise<void> {
    try {
      if (!hasProgram("slirp4netns")) throw new GrigriError("unavailable", "slirp4netns is not installed");
      await withNetworkOf(hub, (descriptor) =>
        launch({
          what: "slirp4netns",
          command: asRoot(
            ["sh", writeScript(this.#folder, "uplink.sh", uplinkScript), `${addressAt(0)}/${prefixLength}`],
            hub,
          ),
          log: this.#log,
          descriptors: [descriptor],
          confirms: true,
          record: (uplink) => this.#file.write({ hub, uplink }),
        }),
      );
    } catch (error) {
      this.#file.write({ hub });
      appendFileSync(machineLog, `no outbound network: ${describeError(error)}\n`);
    }
  }
}

async function plugIn({ name, record }: Machine, init: ProcessId, hub: number, machine: number): Promise<void> {
  const bytes = record.address.split(".").map((byte) => Number(byte).toString(16).padStart(2, "0"));
  // A MAC that follows from the address keeps the neighbours' ARP caches right across restarts.
  const args = [`m${bytes.join("")}`, `02:00:${bytes.join(":")}`, `${record.address}/${prefixLength}`, gateway];
  const [program, ...words] = asRoot(["sh", "-euc", connectScript, "connect", ...args], init);
  const child = spawn(program, words, {
    env: { PATH: systemPath },
    stdio: ["ignore", "ignore", "pipe", hub, machine],
    timeout: 30_000,
  });
  const [[status], detail] = await Promise.all([once(child, "exit"), child.stderr ? text(child.stderr) : ""]);
  if (status === 0) return;
  throw new GrigriError("cloud-failed", `cannot connect ${name} to the local network`, { detail: detail.trim() });
}
