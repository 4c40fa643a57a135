/** The constraints of allocate, which are also the filters of the list of machines. */
import { badField, noSuch } from "./http.ts";
import { linksOf, type Nic, type Node, type Site, type Subnet } from "./site.ts";
import { fabricOf } from "./views.ts";

type Test = (node: Node) => boolean;
/** Throws the reply to a bad value. A field that takes one value uses the last. */
export type Constraint = (values: string[], site: Site, field: string) => Test;
type Labelled = Record<string, number[]>;

const not =
  (constraint: Constraint): Constraint =>
  (...given) => {
    const test = constraint(...given);
    return (node) => !test(node);
  };
export const oneOf =
  (read: (node: Node) => string | null | string[]): Constraint =>
  (values) =>
  (node) =>
    [read(node)].flat().some((value) => value !== null && values.includes(value));
const last =
  (constraint: Constraint): Constraint =>
  (values, ...rest) =>
    constraint(values.slice(-1), ...rest);
const atLeast =
  (read: (node: Node) => number): Constraint =>
  (values, _site, field) => {
    const least = Number(values.at(-1));
    if (Number.isNaN(least))
      throw badField(field, `Invalid ${field === "mem" ? "memory" : "CPU count"}: number required.`);
    return (node) => read(node) >= least;
  };
const known =
  (kind: "zone" | "pool"): Constraint =>
  (values, site, field) => {
    const unknown = values.filter((name) => !site[`${kind}s`].includes(name));
    if (unknown.length > 0) throw badField(field, `No such ${kind}(s): ${unknown.join(", ")}.`);
    return (node) => values.includes(node[kind]);
  };
const words = (values: string[]): string[] => values.flatMap((value) => value.split(/[\s,]+/)).filter(Boolean);

const architecture: Constraint = (values, site, field) => {
  const names = values.map((value) => value.replace(/\/generic$/, ""));
  const usable = (name: string) => site.images.some((image) => image.architecture === name && image.complete);
  if (!names.every(usable)) throw badField(field, "Architecture not recognised.");
  return (node) => names.includes(node.architecture);
};

function isSubnet(subnet: Subnet, specifier: string): boolean {
  const [, kind, value] = /^(?:(\w+):)?(.*)$/s.exec(specifier) ?? [];
  const fields = { id: `${subnet.id}`, cidr: subnet.cidr, name: subnet.name, space: subnet.space };
  return Object.entries(fields).some(([key, own]) => (kind ? kind === key : key !== "space") && own === value);
}

export const subnetCalled = (site: Site, specifier: string): Subnet | undefined =>
  site.subnets.find((subnet) => isSubnet(subnet, specifier));

const attached =
  (quantifier: "every" | "some"): Constraint =>
  (values, site, field) => {
    if (!values.every((value) => subnetCalled(site, value))) throw badField(field, "No matching subnets found.");
    return (node) => values[quantifier]((one) => linksOf(node).some(({ subnet }) => subnet && isSubnet(subnet, one)));
  };

function nicTest(site: Site, key: string, value: string): (nic: Nic) => boolean {
  const linked = (specifier: string) => (nic: Nic) =>
    nic.links.some(({ subnet }) => subnet && isSubnet(subnet, specifier));
  if (key === "space") {
    const space = site.spaces().find((name, i) => [name, `name:${name}`, `${i + 1}`, `id:${i + 1}`].includes(value));
    if (!space && value !== "undefined") throw noSuch("Space");
    // By the VLAN, so an interface with no address matches too.
    return ({ vlan }) => vlan !== undefined && vlan.space === (space ?? null);
  }
  if (key === "subnet") return linked(value);
  if (key === "subnet_cidr") return linked(`cidr:${value}`);
  if (key === "id" || key === "name") return (nic) => `${nic[key]}` === value;
  if (key === "vid") return ({ vlan }) => `${vlan?.vid}` === value;
  if (key === "fabric") return ({ vlan }) => vlan !== undefined && `fabric-${fabricOf(vlan)}` === value;
  if (key === "mode") return ({ links }) => value === "unconfigured" && links.every(({ mode }) => mode === "link_up");
  throw badField("interfaces", `Unknown interfaces constraint: "${key}".`);
}

/** Within a label, the values of one key are alternatives, and every key must hold of one interface. */
export function matchInterfaces(site: Site, text: string): (node: Node) => Labelled | undefined {
  const labels = new Map<string, Map<string, ((nic: Nic) => boolean)[]>>();
  for (const part of text.split(";")) {
    const [, label = "", pairs = ""] = /^([^:]*):(.*)$/s.exec(part) ?? [];
    if (!pairs)
      throw badField("interfaces", `Malformed constraint: '${part}' (required format: '<label>:<key>=<value>')`);
    if (!/^[a-zA-Z0-9][\w-]*$/.test(label)) throw badField("interfaces", `Invalid label name: '${label}'`);
    if (labels.has(label)) throw badField("interfaces", `Duplicate label: '${label}'`);
    const keys = new Map<string, ((nic: Nic) => boolean)[]>();
    for (const [key = "", value = ""] of pairs.split(",").map((pair) => pair.split("="))) {
      keys.set(key, [...(keys.get(key) ?? []), nicTest(site, key.replace(/^not_/, ""), value)]);
    }
    labels.set(label, keys);
  }
  return (node) => {
    const matches = [...labels].map(([label, keys]) => {
      const fits = (nic: Nic) =>
        [...keys].every(([key, tests]) => tests.some((t) => t(nic)) !== key.startsWith("not_"));
      return [label, node.nics.filter(fits).map(({ id }) => id)] as const;
    });
    return matches.every(([, ids]) => ids.length > 0) ? Object.fromEntries(matches) : undefined;
  };
}

/** The first request is for the root disk, and each other takes the smallest spare disk that will do. */
export function matchStorage(text: string): (node: Node) => Labelled | undefined {
  const requests = text.split(/,(?![^(]*\))/).map((part) => {
    const [, label = "", size, tags = ""] = /^(?:([a-zA-Z0-9]+):)?([\d.]+)(?:\((.*)\))?$/.exec(part) ?? [];
    if (size === undefined) throw badField("storage", `Malformed storage constraint, "${text}".`);
    return { label, bytes: Number(size) * 1e9, tags: words([tags]) };
  });
  return ({ disks }) => {
    const matches: Labelled = {};
    let spare = disks.slice(1).toSorted((a, b) => a.bytes - b.bytes);
    for (const [index, { label, bytes, tags }] of requests.entries()) {
      const choice = index === 0 ? disks.slice(0, 1) : spare;
      const disk = choice.find((one) => one.bytes >= bytes && tags.every((tag) => one.tags.includes(tag)));
      if (!disk) return undefined;
      spare = spare.filter((other) => other !== disk);
      if (label) matches[label] = [...(matches[label] ?? []), disk.id];
    }
    return matches;
  };
}

const shared: Record<string, Constraint> = {
  arch: architecture,
  not_arch: not(architecture),
  cpu_count: atLeast((node) => node.cores),
  mem: atLeast((node) => node.memory),
  tags: (values, site) => {
    const unknown = words(values).filter((tag) => !site.tags.includes(tag));
    if (unknown.length > 0) throw badField("tags", `No such tag(s): ${unknown.map((tag) => `'${tag}'`).join(", ")}.`);
    return (node) => words(values).every((tag) => node.tags.includes(tag));
  },
  not_tags: (values) => (node) => !words(values).some((tag) => node.tags.includes(tag)),
  zone: last(known("zone")),
  not_in_zone: not(known("zone")),
  pool: last(known("pool")),
  not_in_pool: not(known("pool")),
  subnets: attached("every"),
  not_subnets: not(attached("some")),
  interfaces: (values, site) => {
    const match = matchInterfaces(site, values.at(-1) ?? "");
    return (node) => match(node) !== undefined;
  },
  storage: (values) => {
    const match = matchStorage(values.at(-1) ?? "");
    return (node) => match(node) !== undefined;
  },
  owner: oneOf((node) => node.owner),
  power_state: oneOf((node) => node.powerState),
};

export const allocateConstraints: Record<string, Constraint> = {
  ...shared,
  name: last(oneOf(({ hostname }) => [hostname, `${hostname}.maas`])),
  system_id: last(oneOf((node) => node.systemId)),
  // No Ready node is on a VM host.
  pod: () => () => false,
};

export const listFilters: Record<string, Constraint> = {
  ...shared,
  id: oneOf((node) => node.systemId),
  not_id: not(oneOf((node) => node.systemId)),
  hostname: oneOf((node) => node.hostname),
  not_hostname: not(oneOf((node) => node.hostname)),
  mac_address: oneOf(({ nics }) => nics.map(({ mac }) => mac)),
  not_agent_name: not(oneOf((node) => node.agentName)),
  domain: oneOf(() => "maas"),
  agent_name: oneOf((node) => node.agentName),
  status: oneOf((node) => node.status.toLowerCase().replaceAll(" ", "_")),
};

/** A field without a value filters nothing. */
export function matching(site: Site, table: Record<string, Constraint>, form: URLSearchParams): Test {
  const tests = [...new Set(form.keys())].flatMap((field) => {
    const constraint = Object.hasOwn(table, field) ? table[field] : undefined;
    if (!constraint) throw badField(field, "No such constraint.");
    const values = form.getAll(field).filter(Boolean);
    return values.length > 0 ? [constraint(values, site, field)] : [];
  });
  return (node) => tests.every((test) => test(node));
}
