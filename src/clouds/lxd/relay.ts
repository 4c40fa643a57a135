/** The way to a machine's own LXD, through its agent. */
import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import {
  type HostFigures,
  type LxdErrand,
  mostRelayedBytes,
  pack,
  provideMs,
  type RelayedReply,
  type Resolver,
  unpack,
} from "../../host/lxd-errand.ts";
import type { HttpRequest } from "../../host/lxd-exchange.ts";
import type { ContainerHost } from "../container-host.ts";
import { type Carrier, type Reply, traced } from "./http.ts";

/** Beyond the agent's own deadline, whose error says more: its time to connect, and the way there and back. */
const graceMs = 20_000;

/** The machine has no LXD at all, and so no containers. One that is only stopped is another error. */
export class NoLxd extends GrigriError {
  constructor(host: string) {
    super("not-found", `${host} has no LXD`);
  }
}

export class Relay implements Carrier {
  readonly name: string;
  readonly #host: ContainerHost;

  constructor(host: ContainerHost) {
    this.#host = host;
    this.name = `LXD on ${host.name}`;
  }

  exchange(call: HttpRequest): Promise<Reply> {
    return traced(this.#host.trace, call, async () => {
      const mostBytes = Math.min(call.mostBytes, mostRelayedBytes);
      const errand = { ...call, do: "relay", mostBytes, body: await pack(call.body ?? "") } as const;
      const reply = await this.#ask<RelayedReply>(errand, call.timeoutMs);
      if (reply === null) throw new NoLxd(this.#host.name);
      const { status, headers, body: packed } = reply ?? {};
      const body = typeof packed === "string" && (await unpack(packed, mostBytes).catch(() => undefined));
      if (body && typeof status === "number" && headers) return { status, headers, body };
      throw this.#garbled();
    });
  }

  async measure(): Promise<HostFigures> {
    const {
      architecture,
      cores = 0,
      memory = 0,
      freeMemory = 0,
    } = (await this.#ask<HostFigures>({ do: "measure" })) ?? {};
    if (typeof architecture !== "string" || ![cores, memory, freeMemory].every(Number.isInteger)) throw this.#garbled();
    return { architecture, cores, memory, freeMemory };
  }

  async provide(snapChannel: string): Promise<Resolver> {
    const { nameservers, domains } = (await this.#ask<Resolver>({ do: "provide", snapChannel }, provideMs)) ?? {};
    if (Array.isArray(nameservers) && Array.isArray(domains)) return { nameservers, domains };
    throw this.#garbled();
  }

  /** The answer is only as good as the machine that gave it. */
  #ask<T>(errand: LxdErrand, timeoutMs = 0): Promise<Partial<T> | null | undefined> {
    const waitMs = timeoutMs + graceMs;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        const message = `the agent of ${this.#host.name} did not answer within ${formatDuration(waitMs)}`;
        reject(new GrigriError("timeout", message, { hint: "check that the machine is not overloaded" }));
      }, waitMs).unref();
      this.#host
        .ask(errand)
        .finally(() => clearTimeout(timer))
        .then((answer) => resolve(answer as Partial<T> | null), reject);
    });
  }

  #garbled(): GrigriError {
    return new GrigriError("cloud-failed", `cannot read the answer from the agent of ${this.#host.name}`);
  }
}
