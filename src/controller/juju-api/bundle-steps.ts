/** A bundle as the steps by which a Juju client deploys it. As in Juju they suppose an empty model. */
import { mapValues } from "../../base/records.ts";
import { type BaseTarget, chooseBase, seriesOfBase } from "../../charm/base.ts";
import type { Bundle } from "../../charm/bundle.ts";
import { resolvePlacements } from "../../charm/bundle-placement.ts";
import type { KnownCharm } from "../../protocol/contents.ts";

type Step = Readonly<{ id: string; method: string; args: object; requires: readonly string[] }>;

export function bundleSteps(bundle: Bundle, charms: ReadonlyMap<string, KnownCharm>, target: BaseTarget): Step[] {
  const { hosts, parents } = resolvePlacements(bundle);
  const steps: Step[] = [];
  /** Returns how later steps refer to it. Each requires the one before, which keeps the units' numbers in order. */
  const add = (method: string, args: object): string => {
    const id = `${method}-${steps.length}`;
    steps.push({ id, method, args, requires: steps.slice(-1).map((last) => last.id) });
    return `$${id}`;
  };
  const annotate = (id: string, type: string, annotations: object | undefined): void => {
    if (annotations) add("setAnnotations", { id, "entity-type": type, annotations });
  };
  const onBase = (base: string): object => ({ base, series: seriesOfBase(base) });

  const deployed = new Map<string, string>();
  const urls = new Map([...charms.keys()].map((charm) => [charm, add("addCharm", { charm })]));
  for (const {
    name,
    charm,
    base,
    constraints,
    options,
    storage,
    bindings,
    resources,
    ...rest
  } of bundle.applications) {
    const id = add("deploy", {
      ...{ application: name, charm: urls.get(charm), constraints, storage, resources, ...(base && onBase(base)) },
      options: Object.fromEntries(options.map((option) => [option.name, option.value])),
      "endpoint-bindings": bindings,
    });
    deployed.set(name, id);
    annotate(id, "application", rest.annotations);
    const exposed = rest.exposedEndpoints && mapValues(rest.exposedEndpoints, (to) => ({ "expose-to-cidrs": to }));
    if (rest.expose || exposed) add("expose", { application: id, "exposed-endpoints": exposed });
  }
  for (const { ends } of bundle.relations) {
    const [endpoint1, endpoint2] = ends.map((end) => end.replace(/^[^:]+/, (name) => deployed.get(name) ?? name));
    add("addRelation", { endpoint1, endpoint2 });
  }

  const listed = new Map(bundle.machines.map((machine) => [`machine:${machine.id}`, machine]));
  const machines = new Map<string, string>();
  const machineFor = (key: string, base: string, constraints: string): string => {
    const [own, parent] = [listed.get(key), parents.get(key)];
    const made =
      machines.get(key) ??
      add("addMachines", {
        ...onBase(own?.base ?? base),
        constraints: own?.constraints ?? constraints,
        ...(parent && { "container-type": "lxd", "parent-id": machineFor(parent, base, "") }),
      });
    if (!machines.has(key)) annotate(made, "machine", own?.annotations);
    machines.set(key, made);
    return made;
  };
  const uses = new Map<string, number>();
  for (const key of [...[...hosts.values()].flat(), ...parents.values()]) uses.set(key, (uses.get(key) ?? 0) + 1);
  for (const { name, charm, base, constraints } of bundle.applications) {
    const wanted = base ?? charms.get(charm)?.definition.bases[0]?.base ?? chooseBase(undefined, undefined, target);
    for (const key of hosts.get(name) ?? []) {
      // A unit makes a machine that is only its own.
      const isOwn = uses.get(key) === 1 && !listed.has(key) && !parents.has(key);
      add("addUnit", { application: deployed.get(name), ...(!isOwn && { to: machineFor(key, wanted, constraints) }) });
    }
  }
  for (const key of listed.keys()) machineFor(key, chooseBase(undefined, undefined, target), "");
  return steps;
}
