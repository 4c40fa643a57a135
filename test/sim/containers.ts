/** The LXD of each simulated instance: a simulated cloud of its own, reached through the instance's real agent. */
import type { Cloud } from "../../src/clouds/cloud.ts";
import type { ContainerHost } from "../../src/clouds/container-host.ts";
import { type CloudEvents, SimCloud, type SimInstance } from "./cloud.ts";
import type { Process, Scheduler } from "./scheduler.ts";

export class SimContainers {
  /** By the name of their host's instance. */
  readonly servers = new Map<string, SimCloud>();
  hostility = 0;
  readonly #halted = new Set<string>();
  readonly #scheduler: Scheduler;
  readonly #events: Partial<CloudEvents>;

  constructor(scheduler: Scheduler, events: Partial<CloudEvents>) {
    this.#scheduler = scheduler;
    this.#events = events;
  }

  boot(host: SimInstance): void {
    this.#halted.delete(host.name);
  }

  /** They go down with their host. */
  halt(host: SimInstance): void {
    this.#halted.add(host.name);
    const server = this.servers.get(host.name);
    for (const container of server?.instances.values() ?? [])
      if (container.state === "running") server?.setState(container, "down");
  }

  open({ instance, ask }: ContainerHost, caller: Process): Cloud {
    const server = this.servers.get(instance.mark.name) ?? new SimCloud(this.#scheduler);
    server.events = {
      ...this.#events,
      // A start that lands late finds its host down.
      booted: (container) =>
        this.#halted.has(instance.mark.name) ? server.setState(container, "down") : this.#events.booted?.(container),
    };
    this.servers.set(instance.mark.name, server);
    const { volumes: _, ...cloud } = server.from(caller);
    const relayed = Object.entries(cloud).map(([name, call]) => {
      const relay = async (...args: unknown[]): Promise<unknown> => {
        await ask({});
        server.hostility = this.hostility;
        return (call as (...args: unknown[]) => unknown)(...args);
      };
      return [name, typeof call === "function" ? relay : call];
    });
    return Object.fromEntries(relayed);
  }
}
