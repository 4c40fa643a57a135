/** Matches a bundle's machines to the model's, through the units that are already there, and makes the rest. */
import { compareNames, hostOf } from "../../base/names.ts";
import type { Bundle, BundleApplication, BundleMachine } from "../../charm/bundle.ts";
import { type Placements, resolvePlacements } from "../../charm/bundle-placement.ts";
import type { MachineRow } from "../../model/entities.ts";
import { settleBase, settleConstraints } from "./machine-terms.ts";
import { newContainer, newHost, newMachine } from "./new-machines.ts";
import type { Edit } from "./operation.ts";
import { placeUnit } from "./placement.ts";

export class Hosts {
  readonly #change: Edit;
  readonly #force: boolean;
  readonly #placements: Placements;
  readonly #machines = new Map<string, MachineRow>();
  readonly #placed = new Map<string, number>();

  constructor(change: Edit, bundle: Bundle, force: boolean) {
    const { units, machines } = change.model;
    this.#change = change;
    this.#force = force;
    this.#placements = resolvePlacements(bundle);
    const match = (key: string | undefined, id: string): void => {
      if (key !== undefined && !this.#machines.has(key)) this.#machines.set(key, machines.need(id));
    };
    for (const [application, hosts] of this.#placements.hosts) {
      const alive = units.where("application", application).filter((unit) => unit.life === "alive");
      this.#placed.set(application, alive.length);
      for (const [index, { machine }] of alive.sort((a, b) => compareNames(a.name, b.name)).entries()) {
        match(hosts[index], machine);
        match(this.#placements.parents.get(hosts[index] ?? ""), hostOf(machine) ?? machine);
      }
    }
  }

  addMissingUnits({ name }: BundleApplication): void {
    const application = this.#change.model.applications.need(name);
    for (const key of this.#missing(name)) placeUnit(this.#change, application, this.#machineFor(key));
  }

  addIfNeeded({ id, base, constraints }: BundleMachine): void {
    const change = this.#change;
    const { hosts, parents } = this.#placements;
    const key = `machine:${id}`;
    const tenantOf = (place: (key: string) => string | undefined): string | undefined =>
      [...hosts.keys()].find((name) => this.#missing(name).some((each) => place(each) === key));
    const direct = tenantOf((each) => each);
    const tenant = direct ?? tenantOf((each) => parents.get(each));
    if (tenant === undefined || this.#machines.has(key)) return;
    const wanted = {
      base: base ? settleBase(change, undefined, base, this.#force) : change.model.applications.need(tenant).base,
      constraints: settleConstraints(change, constraints),
      purpose: "units",
    } as const;
    const taken = this.#machines.values();
    const made = direct || base ? newMachine(change, wanted, { taken }) : newHost(change, wanted, "new", taken);
    this.#machines.set(key, made);
  }

  #missing(application: string): readonly string[] {
    return this.#placements.hosts.get(application)?.slice(this.#placed.get(application)) ?? [];
  }

  #machineFor(key: string): MachineRow {
    const machine = this.#machines.get(key) ?? this.#make(key);
    this.#machines.set(key, machine);
    return machine;
  }

  #make(key: string): MachineRow {
    const change = this.#change;
    const [, kind, owner = ""] = /^(new|host):(.*)\//.exec(key) ?? [];
    const { base, constraints } = change.model.applications.need(owner);
    const wanted = { base, constraints, purpose: "units" } as const;
    const parent = this.#placements.parents.get(key);
    const hostIs = parent === key.replace("new:", "host:") ? "made for it" : "named";
    if (parent !== undefined) return newContainer(change, wanted, this.#machineFor(parent), hostIs);
    const taken = this.#machines.values();
    return kind === "host" ? newHost(change, wanted, "new", taken) : newMachine(change, wanted, { taken });
  }
}
