/** metadata.yaml, or the same keys in charmcraft.yaml. */
import { applicationNameRule, isApplicationName } from "../base/names.ts";
import { readAssumes } from "./assumes.ts";
import { baseOfSeries, isSeries } from "./base.ts";
import type { CharmBase, CharmDefinition, Endpoint, ResourceSpec } from "./definition.ts";
import { quote } from "./findings.ts";
import { isEndpointName, jujuInfo, mostEndpoints } from "./relations.ts";
import { readStore } from "./stores.ts";
import { type Field, type Fields, get, type Tree, type TreeReader } from "./tree.ts";

export type Metadata = Omit<CharmDefinition, "options" | "actions" | "lxdProfile" | "revision">;

export const metadataKeys = `name summary description subordinate provides requires peers extra-bindings storage devices
  resources containers assumes series terms tags categories payloads charm-user min-juju-version deployment display-name
  maintainer maintainers docs issues source website`.split(/\s+/);

const roles = { provides: "provider", requires: "requirer", peers: "peer" } as const;

function readEndpoint(read: TreeReader, name: string, { at, value }: Field, role: Endpoint["role"]): Endpoint {
  const what = `endpoint ${quote(name)}`;
  const fields = value.kind === "scalar" ? new Map([["interface", { at, value }]]) : read.map(value, what);
  read.unknownKeys(fields, ["interface", "scope", "limit", "optional"]);
  if (!isEndpointName(name)) {
    read.findings.problem(at, `${what} has a bad name`, 'start with a letter, and use letters, digits, "-" and "_"');
  }
  const protocol = read.text(get(fields, "interface"), '"interface"') ?? "";
  if (protocol === "") read.findings.problem(at, `${what} has no interface`, 'add "interface: NAME" under it');
  return {
    name,
    role,
    interface: protocol,
    scope: read.choice(get(fields, "scope"), '"scope"', ["global", "container"]) ?? "global",
    // Juju takes 0 to mean no limit.
    limit: read.count(get(fields, "limit"), '"limit"') || null,
    optional: read.flag(get(fields, "optional"), '"optional"') ?? false,
  };
}

function readEndpoints(read: TreeReader, fields: Fields, charm: string, subordinate: boolean): Endpoint[] {
  const isReserved = (name: string): boolean => /^juju(-|$)/.test(name) && !charm.startsWith("juju-");
  const endpoints = new Map<string, Endpoint>();
  for (const [key, role] of Object.entries(roles)) {
    for (const [name, field] of read.map(get(fields, key), `"${key}"`)) {
      const endpoint = readEndpoint(read, name, field, role);
      const refuse = (reason: string, hint: string): void =>
        read.findings.problem(field.at, `endpoint ${quote(name)} ${reason}`, hint);
      const joinsPrincipal = subordinate && role === "requirer" && endpoint.scope === "container";
      if (endpoints.size === mostEndpoints) refuse("is one too many", `declare at most ${mostEndpoints}`);
      if (endpoints.has(name)) refuse("is declared twice", "use each name once over provides, requires and peers");
      if (isReserved(name) && !joinsPrincipal) refuse("has a reserved name", 'drop "juju" from the name');
      else if (isReserved(endpoint.interface) && role !== "requirer") {
        refuse("has a reserved interface", 'drop "juju" from the interface');
      }
      endpoints.set(name, endpoint);
    }
  }
  const declared = [...endpoints.values()];
  return endpoints.get(jujuInfo.name)?.role === "provider" ? declared : [...declared, jujuInfo];
}

/** Old charms list series that are long gone, such as Windows ones. That is harmless if a known one remains. */
function readSeries(read: TreeReader, series: readonly Tree[]): CharmBase[] {
  const isKnown = (each: Tree): boolean => each.kind !== "scalar" || isSeries(each.text);
  const known = series.filter(isKnown);
  for (const { at } of known.length > 0 ? series.filter((each) => !isKnown(each)) : []) {
    read.findings.warn(at, "this series is unknown, and is ignored");
  }
  return (known.length > 0 ? known : series)
    .flatMap((each) => read.parsed(each, "a series", baseOfSeries) ?? [])
    .map((base) => ({ base, architectures: [] }));
}

/** Both the name and the file's name become parts of a path on a machine. */
function readResourceSpec(read: TreeReader, name: string, { at, value }: Field): ResourceSpec {
  const what = `resource ${quote(name)}`;
  const fields = read.map(value, what);
  read.unknownKeys(fields, ["type", "filename", "description"]);
  const type = read.choice(get(fields, "type"), `the type of ${what}`, ["file", "oci-image"]) ?? "file";
  const filename = read.text(get(fields, "filename"), '"filename"') ?? "";
  const isPlain = (text: string): boolean => /^(?!\.\.?$)[^/\p{Cc}]{1,200}$/u.test(text);
  if (!isPlain(name)) read.findings.problem(at, `${what} has a bad name`, 'use letters, digits, "-" and "_"');
  if (type === "file" && !isPlain(filename)) {
    const place = get(fields, "filename")?.at ?? at;
    read.findings.problem(place, `${what} needs a file name`, 'write "filename: NAME", with no "/" in the name');
  }
  return { name, type, filename, description: read.text(get(fields, "description"), '"description"') ?? "" };
}

export function readMetadata(read: TreeReader, tree: Tree): Metadata {
  const { findings } = read;
  const fields = read.map(tree, "the file");
  const placeOf = (key: string): string => get(fields, key)?.at ?? tree.at;
  const name = read.text(get(fields, "name"), '"name"') ?? "";
  if (name === "") findings.problem(placeOf("name"), "the charm has no name", 'add "name: NAME"');
  else if (!isApplicationName(name)) {
    findings.problem(placeOf("name"), `${quote(name)} is not a valid charm name`, applicationNameRule);
  }

  const subordinate = read.flag(get(fields, "subordinate"), '"subordinate"') ?? false;
  const endpoints = readEndpoints(read, fields, name, subordinate);
  if (subordinate && !endpoints.some(({ role, scope }) => role === "requirer" && scope === "container")) {
    const hint = 'give one of its "requires" endpoints "scope: container"';
    findings.problem(placeOf("subordinate"), "a subordinate charm needs an endpoint for its principal", hint);
  }
  const extraBindings = read.map(get(fields, "extra-bindings"), '"extra-bindings"');
  for (const { name: taken } of endpoints) {
    const clash = extraBindings.get(taken);
    if (clash) findings.problem(clash.at, `extra binding ${quote(taken)} is also an endpoint`, "remove the binding");
  }

  const unmet = readAssumes(read, fields);
  const series = read.oneOrMore(get(fields, "series"), '"series"');
  const machineSeries = series.filter((each) => each.kind !== "scalar" || each.text !== "kubernetes");
  return {
    name,
    summary: read.text(get(fields, "summary"), '"summary"') ?? "",
    description: read.text(get(fields, "description"), '"description"') ?? "",
    subordinate,
    kubernetes:
      (series.length > 0 && machineSeries.length === 0) ||
      read.map(get(fields, "containers"), '"containers"').size > 0 ||
      unmet.some(({ needsKubernetes }) => needsKubernetes),
    endpoints,
    extraBindings: [...extraBindings.keys()],
    bases: readSeries(read, machineSeries),
    storage: [...read.map(get(fields, "storage"), '"storage"')].map(([store, field]) => readStore(read, store, field)),
    resources: [...read.map(get(fields, "resources"), '"resources"')].map(([resource, field]) =>
      readResourceSpec(read, resource, field),
    ),
    unmetAssumptions: unmet.map(({ text }) => text),
  };
}
