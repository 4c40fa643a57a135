/** One simulated installation: a cloud, a controller on an instance of it, machines, and a user's client. */

import { GrigriError } from "../../src/base/errors.ts";
import type { Rule } from "../../src/base/firewall.ts";
import type { LogEntry } from "../../src/base/log.ts";
import { type Channel, newUuid } from "../../src/base/ports.ts";
import type { CharmDefinition } from "../../src/charm/definition.ts";
import type { InstanceRef } from "../../src/clouds/cloud.ts";
import { type Controller, startController } from "../../src/controller/controller.ts";
import type { ControllerPorts, ControllerSeed } from "../../src/controller/ports.ts";
import { digest } from "../../src/controller/secrets.ts";
import type { ClientPorts } from "../../src/engine/client-engine.ts";
import { provisionController } from "../../src/engine/provision.ts";
import { type Swept, sweep } from "../../src/engine/sweep.ts";
import type { Call, CallParams, Stream, StreamParams } from "../../src/protocol/operations.ts";
import type { CallResults, StreamEvents } from "../../src/protocol/results.ts";
import { charm } from "./charm.ts";
import { SimCloud, type SimInstance } from "./cloud.ts";
import { SimContainers } from "./containers.ts";
import { connect, Disk } from "./io.ts";
import { SimMachine, type Surroundings } from "./machine.ts";
import type { Members } from "./members.ts";
import { Process, Scheduler } from "./scheduler.ts";
import type { SimVolume } from "./volumes.ts";

const place = {
  name: "sim",
  type: "sim",
  settings: { endpoint: "", region: "default", "ca-certificates": "" },
  credential: null,
};
const definition = { type: "sim", authTypes: [], endpoint: "", regions: [], config: {}, caCertificates: [] };
const base = "debian@12";
export const apiPort = 17_070;
const admin = { user: "admin" };

export class Site implements Surroundings {
  readonly scheduler: Scheduler;
  readonly cloud: SimCloud;
  readonly containers: SimContainers;
  readonly disk: Disk;
  readonly clientDisk: Disk;
  readonly uuid: string;
  readonly machines = new Map<string, SimMachine>();
  /** The size of each that has been uploaded, by SHA-256. */
  readonly resources = new Map<string, number>();
  readonly lively = new Set<string>();
  readonly forcing = new Set<string>();
  readonly failedRuns = new Set<string>();
  /** Units, as `<model> <unit>`, and whole models, that a user told to skip hooks. */
  readonly skipping = new Set<string>();
  /** By SHA-256. Any other is the simulated charm. */
  readonly charms = new Map<string, CharmDefinition>();
  script: Surroundings["script"];
  hookFailures = 0;
  notedBaseline: readonly Rule[] = [];
  /** While the controller is serving. */
  running: { process: Process; controller: Controller } | undefined;
  client: Process | undefined;
  /** Set before the bootstrap, for several controllers in place of one. They share its instance. */
  members: Members | undefined;
  /** Replaces some ports of each later controller. */
  ownPorts: (process: Process) => Partial<ControllerPorts> = () => ({});
  /** Called with each new controller, before it has done anything. */
  restarted: () => void = () => {};

  readonly #modelUuid: string;
  #daemon: Process | undefined;
  #installed: InstanceRef | undefined;

  constructor(seed: number, hasFirewall = false) {
    this.scheduler = new Scheduler(seed);
    this.cloud = new SimCloud(this.scheduler, hasFirewall);
    this.containers = new SimContainers(this.scheduler, this.cloud.events);
    this.disk = new Disk(this.scheduler);
    this.clientDisk = new Disk(this.scheduler);
    this.uuid = newUuid(this.scheduler.chance);
    this.#modelUuid = newUuid(this.scheduler.chance);
    this.cloud.events.booted = (instance) => this.#booted(instance);
    this.cloud.events.halted = (instance) => {
      if (instance.name === this.#installed?.mark.name) {
        this.#daemon?.crash();
        this.members?.halt();
      }
      this.machines.get(instance.name)?.halt();
      this.containers.halt(instance);
    };
  }

  readonly hookTrouble = (): number => this.hookFailures;

  readonly mayHaveSkipped = (model: string, unit: string): boolean =>
    this.skipping.has(model) || this.skipping.has(`${model} ${unit}`);

  readonly volume = (serial: string): SimVolume | undefined => this.cloud.volumes.volumes.get(serial);

  readonly dial = (from: Process): Channel | undefined => {
    if (!this.running) return undefined;
    const [near, far] = connect(this.scheduler, [from, this.running.process]);
    this.running.controller.acceptAgent(far);
    this.members?.track(near);
    return near;
  };

  /** Rejects if the controller is away, or dies before it answers. */
  call<C extends Call>(name: C, params: CallParams<C>): Promise<CallResults[C]> {
    this.scheduler.note(`user: ${name} ${JSON.stringify(params)}`);
    return this.#ask((controller) => controller.call(admin, name, params) as Promise<CallResults[C]>);
  }

  /** The stream's last event, or the first for which `enough` holds. Undefined if the time runs out first. */
  watch<S extends Stream>(
    name: S,
    params: StreamParams<S>,
    ms: number,
    enough?: (event: StreamEvents[S]) => boolean,
  ): Promise<StreamEvents[S] | undefined> {
    return this.#ask(async (controller) => {
      const stop = new AbortController();
      const cancel = this.scheduler.after(ms, () => stop.abort());
      let last: StreamEvents[S] | undefined;
      for await (const event of controller.stream(admin, name, params, stop.signal)) {
        last = event as StreamEvents[S];
        if (enough?.(last)) break;
      }
      cancel();
      return stop.signal.aborted ? undefined : last;
    });
  }

  async bootstrap(): Promise<void> {
    const { facts } = this.cloud;
    await this.#asClient((ports, client) =>
      provisionController({
        ...ports,
        journal: this.clientDisk.from(client),
        controller: this.uuid,
        model: this.#modelUuid,
        place,
        facts,
        base,
        constraints: "",
        config: {},
        apiPort,
        timeoutMs: 1_200_000,
        install: async ({ ref }) => {
          if (client.crosses()) this.#install(ref);
          if (!client.crosses()) await new Promise(() => {});
        },
      }),
    );
  }

  sweep(storage: "destroy" | "release" | undefined): Promise<Swept> {
    return this.#asClient((ports) => sweep({ ...ports, controller: this.uuid, places: [place], storage }));
  }

  close(): void {
    this.disk.store.close();
    this.clientDisk.store.close();
  }

  #ask<T>(request: (controller: Controller) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const unreachable = (): void => reject(new GrigriError("unreachable", "the controller does not answer"));
      if (!this.running) return unreachable();
      const { process, controller } = this.running;
      const cancel = process.onCrash(unreachable);
      request(controller)
        .then((result) => process.crosses() && resolve(result), reject)
        .finally(cancel);
    });
  }

  /** Runs a command that needs no controller, in a process that can be killed. */
  #asClient<T>(command: (ports: ClientPorts, client: Process) => Promise<T>): Promise<T> {
    const client = new Process(this.scheduler, "client");
    this.client = client;
    const ports = {
      clock: client.clock,
      random: this.scheduler.chance,
      openCloud: () => this.cloud.from(client),
      progress() {},
    };
    return new Promise((resolve, reject) => {
      client.onCrash(() => reject(new GrigriError("cancelled", "the client was killed")));
      command(ports, client).then(resolve, reject);
    });
  }

  #install(ref: InstanceRef): void {
    const instance = this.cloud.instances.get(ref.mark.name);
    if (!instance || this.#installed) return;
    this.#installed = ref;
    const { controller, model, machine, attempt } = ref.mark;
    const seed = JSON.stringify({
      version: 1,
      controller,
      model,
      machine,
      attempt,
      token: "first",
      base,
      caCert: "",
      addresses: [],
    });
    this.machines.set(instance.name, new SimMachine(instance, seed, this));
    if (instance.state === "running") this.#booted(instance);
  }

  #booted(instance: SimInstance): void {
    this.containers.boot(instance);
    if (instance.name === this.#installed?.mark.name) this.#startDaemon(instance, this.#installed);
    else if (instance.seed && !instance.dud && !this.machines.has(instance.name))
      this.machines.set(instance.name, new SimMachine(instance, instance.seed, this));
    this.machines.get(instance.name)?.boot();
  }

  /** Like systemd: starts the controller again whenever it ends, for as long as its instance runs. */
  #startDaemon(instance: SimInstance, ref: InstanceRef): void {
    const { scheduler } = this;
    if (this.members) {
      this.members.start(
        () => instance.state === "running",
        (process, own) => this.#load(process, ref, own),
      );
      return;
    }
    if (this.#daemon?.alive || instance.state !== "running") return;
    const process = new Process(scheduler, "controller");
    this.#daemon = process;
    process.onCrash(() => {
      this.running = undefined;
      scheduler.after(scheduler.chance.between(100, 3000), () => this.#startDaemon(instance, ref));
    });
    this.#load(process, ref).then(
      (controller) => {
        if (!process.alive) return;
        this.running = { process, controller };
        this.restarted();
      },
      () => process.crash(),
    );
  }

  #load(process: Process, ref: InstanceRef, own = this.ownPorts(process)): Promise<Controller> {
    const hosted = {
      definition,
      credential: null,
      mark: ref.mark,
      instanceId: ref.id,
      base,
      constraints: "",
      tokenSha256: digest("first"),
    };
    const modelDefaults = {
      "default-base": base,
      "update-status-hook-interval": "60m",
      "agent-arrival-timeout": "30s",
    };
    const seed: ControllerSeed = {
      uuid: this.uuid,
      name: "sim",
      caCert: "",
      adminPasswordSha256: "",
      cloud: place,
      config: {},
      modelDefaults,
      hosted,
    };
    return startController({ ...this.#portsOf(process), ...own }, seed, (host) => this.containers.open(host, process));
  }

  #portsOf(process: Process): ControllerPorts {
    const { scheduler } = this;
    const log = ({ level, module, message }: LogEntry): void => {
      if (module === "grigri.bug") scheduler.violate(message);
      else if (level !== "DEBUG" && level !== "TRACE") scheduler.note(`log: ${message}`);
    };
    return {
      clock: process.clock,
      random: scheduler.chance,
      journal: this.disk.from(process),
      charms: { definition: async (sha256) => this.charms.get(sha256) ?? charm, entries: async () => [] },
      resources: { sizeOf: (sha256) => this.resources.get(sha256) },
      logs: { append: (_, entries) => entries.forEach(log), async *read() {}, forget() {} },
      vault: { seal: String, open: String },
      openCloud: () => this.cloud.from(process),
      addresses: () => ["10.0.0.1:17070"],
      prepareRuntime: async () => {},
      bootScript: async (seed) => JSON.stringify(seed),
      notePlaces: async (_, baseline = []) => {
        this.notedBaseline = baseline;
      },
      failed: () => process.crash(),
    };
  }
}
