/** Takes the steps of a bundle's comparison, with the code of the commands that a user would otherwise run. */
import { GrigriError, type Problem } from "../../base/errors.ts";
import { applicationOf, hostOf } from "../../base/names.ts";
import { own, type Strings, same, without } from "../../base/records.ts";
import type { BundleApplication } from "../../charm/bundle.ts";
import { isContained } from "../../charm/bundle-placement.ts";
import type { BundleChange, Difference, Field } from "../../charm/bundle-plan.ts";
import { destroyApplication, setConfig } from "../../model/applications.ts";
import type { ApplicationRow, MachineRow } from "../../model/entities.ts";
import { anyone } from "../../model/firewall.ts";
import { destinationOf } from "../../model/machines.ts";
import { mayHaveMade } from "../../model/models.ts";
import { destroyRelation, relationsOf } from "../../model/relations.ts";
import { resourceKey } from "../../model/resource-rows.ts";
import { destroyStorage, isPersistent } from "../../model/storage.ts";
import type { StorageRow } from "../../model/storage-rows.ts";
import { destroyMachine, destroyUnit } from "../../model/units.ts";
import { describeResource } from "../../plan/bundle/settings.ts";
import type { BundleStep, StepOf } from "../../plan/bundle/steps.ts";
import { createApplication } from "./deploy.ts";
import { expose, setTrust } from "./firewall.ts";
import { settleBase, settleConstraints } from "./machine-terms.ts";
import { newContainer, newHost, newMachine } from "./new-machines.ts";
import type { Edit } from "./operation.ts";
import { placeUnit } from "./placement.ts";
import { refreshApplication } from "./refresh.ts";
import { integrate } from "./relations.ts";
import { attachResources, missingResources } from "./resources.ts";
import { rebind } from "./spaces.ts";
import { requirePrincipal } from "./subordinates.ts";

type Leave = Readonly<{ force: boolean; trust: boolean; destroyStorage: boolean }>;

function given(field: Field, to: string, key?: string): Difference[] {
  return to === "" ? [] : [{ field, key, from: null, to }];
}

function optionsOf({ options }: BundleApplication): Strings {
  return Object.fromEntries(options.map(({ name, value }) => [name, value]));
}

export class BundleSteps {
  /** What has been done, with the names and numbers that it was given. */
  readonly changes: BundleChange[] = [];
  readonly #edit: Edit;
  readonly #leave: Leave;
  readonly #machines: Map<string, MachineRow>;
  readonly #leaving = new Set<string>();

  constructor(edit: Edit, machines: ReadonlyMap<string, string>, leave: Leave) {
    this.#edit = edit;
    this.#leave = leave;
    this.#machines = new Map(Array.from(machines, ([key, id]) => [key, edit.model.machines.need(id)]));
  }

  take(step: BundleStep): Problem | undefined {
    try {
      this.#take(step);
      return undefined;
    } catch (error) {
      if (!(error instanceof GrigriError)) throw error;
      const causes = error.problems?.map(({ message }) => message).join("; ");
      return { at: step.at, message: causes ? `${error.message}: ${causes}` : error.message, hint: error.hint };
    }
  }

  #take(step: BundleStep): void {
    const { model, changes } = this.#edit;
    switch (step.kind) {
      case "add-application":
        this.#addApplication(step);
        break;
      case "change-application":
        this.#changeApplication(step);
        break;
      case "add-machine":
        this.#addMachine(step);
        break;
      case "change-machine":
        model.machines.update(model.machines.need(step.name), { annotations: step.annotations });
        changes.push(`Changed the annotations of machine ${step.name}`);
        this.#note(step, step.name, step.settings);
        break;
      case "add-unit":
        this.#addUnit(step);
        break;
      case "add-relation":
        integrate(this.#edit, step.ends, "must be new");
        this.#note(step, step.name);
        break;
      case "remove-relation":
        this.#removeRelation(step);
        break;
      case "remove-unit":
        this.#removeUnit(step);
        break;
      case "remove-application":
        this.#removeApplication(step);
        break;
      case "remove-machine":
        destroyMachine(model, model.machines.need(step.name), { force: false, keepInstance: false });
        this.#note(step, step.name);
        break;
    }
  }

  #note(
    step: Readonly<{ kind: `${BundleChange["action"]}-${BundleChange["kind"]}`; reason: string; at?: string }>,
    name: string,
    settings: readonly Difference[] = [],
  ): void {
    const [action, kind] = step.kind.split("-") as [BundleChange["action"], BundleChange["kind"]];
    this.changes.push({ action, kind, name, reason: step.reason, at: step.at, settings });
    if (action === "remove") this.#edit.changes.push(`Removing ${kind} ${name}`);
  }

  #addApplication(step: StepOf<"add-application">): void {
    const { wanted, charm } = step;
    const { model } = this.#edit;
    const { bases } = charm.definition;
    const neighbours = step.beside.flatMap((name) => model.applications.get(name)?.base ?? []);
    const { base } = createApplication(this.#edit, {
      ...wanted,
      ...charm,
      origin: charm.origin ?? undefined,
      base: step.base ?? neighbours.find((each) => bases.length === 0 || bases.some(({ base }) => base === each)),
      config: optionsOf(wanted),
      inContainer: isContained(wanted),
      force: this.#leave.force,
    });
    attachResources(this.#edit, wanted.name, charm.resources);
    this.#edit.warnings.push(...missingResources(model, wanted.name));
    this.#setAccess(step);
    model.applications.update(model.applications.need(wanted.name), { annotations: step.terms.annotations });
    const settings: Difference[] = step.settings.map(({ field, key, to }) => ({ field, key, from: null, to }));
    this.#note(step, wanted.name, settings.toSpliced(1, 0, ...given("base", base)));
  }

  #changeApplication(step: StepOf<"change-application">): void {
    const { wanted, charm, terms, settings } = step;
    const { model, changes } = this.#edit;
    const { name } = wanted;
    const differs = (field: Field): boolean => settings.some((each) => each.field === field);
    const present = (): ApplicationRow => model.applications.need(name);
    const resources = model.resources.where("application", name);
    const grown = differs("charm") || differs("channel") ? this.#refresh(step) : [];
    attachResources(this.#edit, name, charm.resources);
    const options = differs("option") ? setConfig(model, present(), terms.config) : [];
    if (options.length > 0) changes.push(`Changed ${options.join(", ")} of "${name}"`);
    if (differs("constraints")) {
      if (!/^(arch=\S*)?$/.test(terms.constraints)) requirePrincipal(model, name, "set the constraints of");
      const constraints = settleConstraints(this.#edit, terms.constraints, isContained(wanted));
      model.applications.update(present(), { constraints });
      changes.push(`Set the constraints of "${name}" to ${constraints || "none"}`);
    }
    if (differs("binding")) {
      const unbound = model.applications.update(present(), { bindings: {} });
      rebind({ ...this.#edit, changes: [] }, unbound, terms.bindings, this.#leave.force);
      changes.push(`Changed the bindings of "${name}"`);
    }
    if (differs("storage")) {
      model.applications.update(present(), { storage: { ...present().storage, ...terms.storage } });
      changes.push(`Set the storage of "${name}", for the units that are added from now on`);
    }
    if (differs("annotation")) {
      model.applications.update(present(), { annotations: terms.annotations });
      changes.push(`Changed the annotations of "${name}"`);
    }
    this.#setAccess(step);
    const reason = "the new charm does not take it";
    const dropped = resources
      .filter((each) => !model.resources.get(resourceKey(name, each.name)))
      .map(
        ({ name: key, content }): Difference => ({
          field: "resource",
          key,
          from: describeResource(content),
          to: null,
          reason,
        }),
      );
    this.#note(step, name, [...settings, ...dropped]);
    for (const { id, unit } of grown)
      this.#note({ kind: "add-storage", reason: `the new charm needs it on ${unit}`, at: wanted.at }, id);
  }

  /** Returns the storage that the new charm gives to the units that are there. */
  #refresh({ wanted, charm }: StepOf<"change-application">): StorageRow[] {
    const { model } = this.#edit;
    const { force } = this.#leave;
    const known = new Set(model.storage.keys());
    refreshApplication(this.#edit, model.applications.need(wanted.name), {
      ...charm,
      origin: charm.origin ?? undefined,
      config: optionsOf(wanted),
      storage: wanted.storage ?? {},
      force,
      forceBase: force,
    });
    return model.storage.all().filter(({ id }) => !known.has(id));
  }

  #setAccess({ wanted: { name }, terms, settings }: StepOf<"add-application" | "change-application">): void {
    const { model, changes } = this.#edit;
    for (const { key = "" } of settings.filter(({ field }) => field === "exposure")) {
      const networks = own(terms.exposure, key);
      if (networks) {
        expose(this.#edit, name, [key], same(networks, anyone) ? [] : networks);
        continue;
      }
      const application = model.applications.need(name);
      const exposure = without(application.exposure, [key]);
      model.applications.update(application, { exposure, exposed: Object.keys(exposure).length > 0 });
      changes.push(`Unexposed ${key && `${key} of `}"${name}"`);
    }
    if (terms.trusted && !model.applications.need(name).trusted && !this.#leave.trust) {
      throw new GrigriError("invalid", `"${name}" asks for the cloud's credential`, {
        hint: "if you trust its charm, add --trust",
      });
    }
    setTrust(this.#edit, name, terms.trusted);
  }

  #addMachine(step: StepOf<"add-machine">): void {
    const edit = this.#edit;
    const { listed, parent, key } = step;
    const tenant = edit.model.applications.need(step.tenant);
    const wanted = {
      base: listed?.base ? settleBase(edit, undefined, listed.base, this.#leave.force) : tenant.base,
      constraints: listed ? settleConstraints(edit, listed.constraints) : tenant.constraints,
      purpose: "units",
    } as const;
    const taken = this.#machines.values();
    const holder = parent === undefined ? undefined : this.#machines.get(parent);
    // The unit that it goes beside may have been deployed in a container, whatever the bundle now says.
    const host = holder && edit.model.machines.need(hostOf(holder.id) ?? holder.id);
    // The host's own problem has been reported.
    if (parent !== undefined && !host) return;
    const made = host
      ? newContainer(edit, wanted, host, parent === key.replace("new:", "host:") ? "made for it" : "named")
      : step.holdsOnlyContainers && !listed?.base
        ? newHost(edit, wanted, "new", taken)
        : newMachine(edit, wanted, { taken });
    const annotations = Object.entries(listed?.annotations ?? {});
    this.#machines.set(
      key,
      edit.model.machines.update(made, { annotations: { ...made.annotations, ...listed?.annotations } }),
    );
    const notes = annotations.flatMap(([name, value]) => given("annotation", value, name));
    // On a cloud that makes no machines, it is a host that the model had already.
    if (!destinationOf(made))
      this.#note(step, made.id, [...given("base", made.base), ...given("constraints", made.constraints), ...notes]);
    else if (notes.length > 0) this.#note({ ...step, kind: "change-machine" }, made.id, notes);
  }

  #addUnit(step: StepOf<"add-unit">): void {
    const { model } = this.#edit;
    const machine = this.#machines.get(step.key);
    if (!machine) return;
    const name = `${step.application}/${model.counters.get(`unit ${step.application}`)?.next ?? 0}`;
    placeUnit(this.#edit, model.applications.need(step.application), machine);
    const storage = model.storage
      .where("unit", name)
      .flatMap(({ id, pool, size }) => given("storage", `${pool.name},${size}M`, id));
    this.#note(step, name, [...given("machine", machine.id), ...storage]);
  }

  #removeRelation(step: StepOf<"remove-relation">): void {
    const { model } = this.#edit;
    const relation = model.relations.need(step.id);
    destroyRelation(model, relation);
    this.#note(step, step.name);
    const ends = [relation.provider, relation.requirer];
    const isTied = relationsOf(model, relation.provider).some(
      (each) =>
        each.life === "alive" &&
        each.scope === "container" &&
        same([each.provider, each.requirer].sort(), ends.toSorted()),
    );
    for (const { name, principal } of isTied ? [] : ends.flatMap((end) => model.units.where("application", end))) {
      if (principal && ends.includes(applicationOf(principal)))
        this.#removeUnit({ name, reason: `its relation with ${principal} goes` });
    }
  }

  #removeUnit(step: Readonly<{ reason: string; name: string }>): void {
    const { model, warnings } = this.#edit;
    const { name } = step;
    const unit = model.units.need(name);
    if (unit.life !== "alive" || this.#leaving.has(name)) return;
    this.#leaving.add(name);
    for (const subordinate of model.units.where("principal", name))
      this.#removeUnit({ name: subordinate.name, reason: `its principal, ${name}, goes` });
    this.#note({ ...step, kind: "remove-unit" }, name);
    for (const storage of model.storage.where("unit", name)) {
      const remove = (reason: string): void => this.#note({ kind: "remove-storage", reason }, storage.id);
      if (!isPersistent(storage)) remove(`it is part of the machine of ${name}, and cannot be kept`);
      else if (this.#leave.destroyStorage) remove(`${name} goes, and --destroy-storage is given`);
      else if (storage.fate === null) warnings.push(`storage ${storage.id} of ${name} is detached and kept`);
      if (this.#leave.destroyStorage) destroyStorage(model, storage, "remove");
    }
    // A subordinate is only listed: its planner removes it.
    if (!unit.principal) destroyUnit(model, unit, false);
  }

  #removeApplication(step: StepOf<"remove-application">): void {
    const { model, warnings } = this.#edit;
    const { name } = step;
    const application = model.applications.need(name);
    for (const unit of model.units.where("application", name))
      this.#removeUnit({ name: unit.name, reason: "its application goes" });
    if (application.trusted) warnings.push(`"${name}" was trusted with the cloud's credential, and ${mayHaveMade}`);
    destroyApplication(model, application, false);
    this.#note(step, name);
  }
}
