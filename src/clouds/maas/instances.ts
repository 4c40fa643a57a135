/** A held node as the engine sees it, with its events and what they suggest. */
import type { Instance, InstanceState } from "../../base/instances.ts";
import { oneLine } from "../words.ts";
import type { Api } from "./api.ts";
import { afterDeployment, failureOf, stallOf } from "./diagnosis.ts";
import { formatEvent, isNotable, readHistory, timeOf } from "./events.ts";
import { addressesOf } from "./hardware.ts";
import { type Holding, keys } from "./holdings.ts";
import { type EventRecord, type MachineRecord, status } from "./shapes.ts";

/** Lists come twice a second, and most events change the node's `status_message`. */
const eventsKeptMs = 5000;
const mostEventsShown = 200;
/** A longer gap by MAAS's own stamps means that they are in another time zone. */
const longestCredibleQuietMs = 55 * 60_000;

type Watch = Readonly<{ shown: string; events: readonly EventRecord[]; readAt: number; changedAt: number }>;
type Trouble = Pick<Instance, "fault" | "advice">;

export function stateOf({ machine, isLeaving }: Holding): InstanceState {
  if (machine.status === status.releasing || machine.status === status.erasing) return "busy";
  if (isLeaving) return "broken";
  if (machine.status === status.deploying) return "busy";
  // Only the call that allocated it had its user data, so an Allocated node can never start.
  if (machine.status === status.allocated || machine.status === status.failedDeployment) return "half-made";
  if (machine.status !== status.deployed) return "broken";
  return machine.power_state === "off" && machine.power_type !== "manual" ? "stopped" : "running";
}

export function troubleOf(holding: Holding, events: readonly EventRecord[], quietMs = 0): Trouble {
  const { machine, isLeaving } = holding;
  const { hostname, status_name: shown, status_message: message, owner_data: data } = machine;
  const state = stateOf(holding);
  if (state === "busy") {
    const advice = machine.status === status.deploying && stallOf(machine, events, quietMs);
    return advice ? { advice } : {};
  }
  if (state === "broken") {
    const what = isLeaving ? `MAAS failed to release ${hostname}, which is` : `MAAS has ${hostname} as`;
    const advice = isLeaving
      ? `check the power settings and disks of ${hostname}, then release it in MAAS`
      : `mend ${hostname} in MAAS, or bring it back to Deployed`;
    return { fault: `${what} "${shown}"${message ? ` (${message})` : ""}`, advice };
  }
  if (state !== "half-made") {
    const failed = events.some(({ type }) => type === "Node post-installation failure");
    return failed ? { advice: afterDeployment(machine, events).reverse().join("; ") } : {};
  }
  const { [keys.fault]: refusal, [keys.advice]: advice } = data;
  if (refusal) return { fault: refusal, ...(advice && { advice }) };
  const failure = failureOf(machine, events);
  if (failure) return { fault: failure.cause, advice: failure.advice };
  // Without a fault, the engine puts it down to a crash, and does not hold it against the node.
  return machine.status === status.allocated ? {} : { fault: `MAAS has it as "${shown}" (${message})` };
}

export class Instances {
  readonly #api: Api;
  /** By the instance's name. */
  #watches = new Map<string, Watch>();

  constructor(api: Api) {
    this.#api = api;
  }

  async describeAll(holdings: readonly Holding[]): Promise<Instance[]> {
    const names = new Set(holdings.map(({ name }) => name));
    this.#watches = new Map([...this.#watches].filter(([name]) => names.has(name)));
    return Promise.all(holdings.map(async (holding) => this.describe(holding, await this.#watch(holding))));
  }

  describe(holding: Holding, watch?: Watch): Instance {
    const { machine, name, mark } = holding;
    const { fault, advice } = troubleOf(holding, watch?.events ?? [], watch ? this.#quietMs(watch) : 0);
    const events = watch?.events.filter(isNotable).slice(0, mostEventsShown).map(formatEvent);
    const note = machine.owner_data[keys.note];
    const state = stateOf(holding);
    return {
      ...{ id: machine.system_id, name, mark, state, addresses: addressesOf(machine) },
      ...{ displayName: machine.hostname, zone: machine.zone.name },
      ...(fault && { fault: oneLine(this.#api.scrub(fault)) }),
      ...(advice && { advice: this.#api.scrub(advice).replaceAll(/\p{Cc}/gu, " ") }),
      ...(events && machine.status !== status.deployed && { events }),
      ...(note !== undefined && { note }),
    };
  }

  /** Events only explain, so a list does not fail for want of them. */
  async #watch(holding: Holding): Promise<Watch | undefined> {
    const { machine, name } = holding;
    if (!isWorthWatching(machine) && stateOf(holding) !== "half-made") return undefined;
    const last = this.#watches.get(name);
    const shown = `${machine.status} ${machine.status_message}`;
    const now = performance.now();
    if (last?.shown === shown && now - last.readAt < eventsKeptMs) return last;
    const { events } = await readHistory(this.#api, machine).catch(() => ({ events: last?.events ?? [] }));
    const isSame = last !== undefined && last.events.at(-1)?.id === events.at(-1)?.id;
    const watch = { shown, events, readAt: now, changedAt: isSame ? last.changedAt : now };
    this.#watches.set(name, watch);
    return watch;
  }

  #quietMs({ events, changedAt }: Watch): number {
    const last = events.at(-1);
    const stamped = last ? this.#api.now - timeOf(last) : 0;
    return Math.max(performance.now() - changedAt, stamped < longestCredibleQuietMs ? stamped : 0);
  }
}

function isWorthWatching(machine: MachineRecord): boolean {
  if (machine.status === status.deployed) return /^Node post-installation failure/.test(machine.status_message ?? "");
  return machine.status === status.deploying;
}
