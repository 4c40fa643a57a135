/** The `maas` cloud: the nodes that one user of one MAAS may borrow. See docs/maas.md. */
import { setTimeout as pause } from "node:timers/promises";
import type { Check } from "../../base/checks.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { formatDuration, parseDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { CloudFacts, Instance } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import { hostPort } from "../../host/controller-folder.ts";
import type { Cloud, InstanceRef, InstanceSpec, Scope, Trace, Wanted } from "../cloud.ts";
import type { Devices } from "../devices.ts";
import { writeMark } from "../mark-text.ts";
import { Api, patience } from "./api.ts";
import { listNames } from "./candidates.ts";
import { runChecks } from "./checks.ts";
import { MaasDevices } from "./devices.ts";
import { readBootLog, readEvidence } from "./evidence.ts";
import { addressesOf, spaceName } from "./hardware.ts";
import { cleared, type Holding, Holdings, keys } from "./holdings.ts";
import { architecturesOf, listImages } from "./images.ts";
import { Instances, stateOf } from "./instances.ts";
import { Launcher } from "./launcher.ts";
import { honoured } from "./matching.ts";
import { spaceRecord, status } from "./shapes.ts";

/** An allocation takes a second or two, but waits its turn for one lock. */
const usualSettlingTime = "30s";
const powerChange = { mostMs: 120_000, firstPauseMs: 50, longestPauseMs: 3000 };

export class MaasCloud implements Cloud {
  readonly settleMs: number;
  readonly devices: Devices;
  readonly #place: Place;
  readonly #trace: Trace | undefined;
  readonly #api: Api;
  readonly #holdings: Holdings;
  readonly #instances: Instances;
  readonly #launcher: Launcher;

  constructor(place: Place, trace?: Trace, limits = patience) {
    this.settleMs = parseDuration(place.settings["settling-time"] || usualSettlingTime);
    this.#place = place;
    this.#trace = trace;
    this.#api = new Api(place, trace, limits);
    this.#holdings = new Holdings(this.#api);
    this.#instances = new Instances(this.#api);
    this.#launcher = new Launcher(this.#api, place, this.#holdings);
    this.devices = new MaasDevices(this.#api, this.#holdings);
  }

  async describe(): Promise<CloudFacts> {
    const api = this.#api;
    const { identity } = await api.session();
    const [zones, images, spaces] = await Promise.all([
      listNames(api, "zone"),
      listImages(api),
      api.list(spaceRecord, { doing: "list MAAS's spaces", path: ["spaces"] }),
    ]);
    const architectures = architecturesOf(images, this.#place.settings.architecture);
    return {
      ...{ identity, bases: null, architecture: architectures[0], constraints: honoured, zones, isolated: true },
      ...(architectures.length > 1 && { architectures }),
      spaces: spaces.map(({ id, name, subnets }) => ({
        id: `${id}`,
        name: spaceName(name),
        subnets: subnets.map((subnet) => ({ id: `${subnet.id}`, cidr: subnet.cidr, vlan: subnet.vlan.vid })),
      })),
      machines: "named",
      bridgesContainers: true,
    };
  }

  checks(wanted: Wanted): Promise<Check[]> {
    return runChecks(this.#place, wanted, this.#trace);
  }

  async list(controller: string): Promise<Instance[]> {
    return this.#instances.describeAll(await this.#holdings.list(controller));
  }

  /** Returns as soon as the deployment has begun, so the instance is `busy`. */
  async create(spec: InstanceSpec): Promise<Instance> {
    return this.#instances.describe(await this.#launcher.launch(spec));
  }

  async start(ref: InstanceRef): Promise<void> {
    const holding = await this.#holdings.need(ref);
    const { machine } = holding;
    if (stateOf(holding) === "stopped") return this.#switch(holding, "on");
    if (stateOf(holding) === "running" || machine.status === status.deploying) return;
    // MAAS would take `power_on` for a deployment, with no user data.
    throw new GrigriError("cloud-refused", `cannot start ${machine.hostname}: it is "${machine.status_name}"`);
  }

  async stop(ref: InstanceRef): Promise<void> {
    const holding = await this.#holdings.find(ref);
    if (!holding || stateOf(holding) !== "running") return;
    const { hostname, power_type: powerType } = holding.machine;
    if (powerType !== "manual") return this.#switch(holding, "off");
    throw new GrigriError("unsupported", `cannot stop ${hostname}: its power type is manual`, {
      hint: `switch ${hostname} off by hand, then release it in MAAS`,
    });
  }

  /** Gives the node back, one at a time: MAAS undoes a whole batch for one node's sake. */
  async remove(ref: InstanceRef): Promise<void> {
    const machine = (await this.#holdings.find(ref))?.machine;
    if (!machine || machine.status === status.releasing || machine.status === status.erasing) return;
    const doing = `release ${machine.hostname}`;
    if (machine.locked) {
      const hint = `unlock ${machine.hostname} in MAAS, if it is meant to go`;
      throw new GrigriError("cloud-refused", `cannot ${doing}: someone has locked it`, { hint });
    }
    // From here on it has no `agent_name`, and only the annotation shows that it is still ours.
    const mark = writeMark(ref.mark);
    if (machine.owner_data[keys.mark] !== mark) await this.#holdings.annotate(machine, { [keys.mark]: mark });
    this.#holdings.follow(ref.mark.controller, machine.system_id);
    await this.#api.text({
      ...{ doing, path: ["machines", machine.system_id], op: "release", method: "POST" },
      ...{ fields: { comment: `grigri no longer needs ${ref.mark.name}` }, powerType: machine.power_type },
    });
  }

  /** The node stays deployed, and allocated to the key's user. */
  async release(ref: InstanceRef): Promise<void> {
    const machine = (await this.#holdings.find(ref))?.machine;
    if (!machine) return;
    const { owner_data: data } = await this.#holdings.annotate(machine, { ...cleared, [keys.kept]: ref.mark.name });
    if (data[keys.mark] !== undefined || data[keys.kept] !== ref.mark.name)
      throw new GrigriError("cloud-failed", `cannot keep ${machine.hostname}: MAAS still shows our mark on it`);
  }

  async bootLog(ref: InstanceRef): Promise<string> {
    return readBootLog(this.#api, await this.#holdings.need(ref));
  }

  async evidence(ref: InstanceRef): Promise<Strings> {
    return readEvidence(this.#api, await this.#holdings.need(ref));
  }

  readonly hosting: NonNullable<Cloud["hosting"]> = {
    annotate: async (ref, note) => {
      await this.#holdings.annotate((await this.#holdings.need(ref)).machine, { [keys.note]: note });
    },
    // A deployed node keeps its addresses until it is released.
    settle: async (ref, port) => ({
      addresses: addressesOf((await this.#holdings.need(ref)).machine).map((address) => hostPort(address, port)),
      settings: this.#place.settings,
    }),
  };

  /** Nodes share nothing of ours, and their devices go with them. This confirms that none is still held. */
  async removeShared({ controller, model }: Scope): Promise<void> {
    const held = await this.#holdings.list(controller, true);
    const left = held.filter(({ mark }) => model === undefined || mark?.model === model);
    if (left.length === 0) return;
    throw new GrigriError("leftovers", `cloud "${this.#place.name}" still holds nodes for us`, {
      detail: left.map(({ machine }) => `${machine.hostname} (${machine.status_name})`).join(", "),
    });
  }

  /** Returns once MAAS has seen the change. */
  async #switch({ machine, mark }: Holding, to: "on" | "off"): Promise<void> {
    const { system_id: id, hostname, power_type: powerType } = machine;
    const doing = `switch ${hostname} ${to}`;
    await this.#api.text({ doing, path: ["machines", id], op: `power_${to}`, method: "POST", powerType });
    const deadline = performance.now() + powerChange.mostMs;
    for (let waitMs = powerChange.firstPauseMs; ; waitMs = Math.min(2 * waitMs, powerChange.longestPauseMs)) {
      const now = mark && (await this.#holdings.find({ mark, id }))?.machine;
      if (!now || now.power_state === to) return;
      if (performance.now() > deadline) {
        throw new GrigriError("timeout", `cannot ${doing} within ${formatDuration(powerChange.mostMs)}`, {
          detail: this.#api.scrub(now.status_message ?? ""),
          hint: `fix its power settings in MAAS, or switch it ${to} by hand`,
        });
      }
      await pause(waitMs);
    }
  }
}
