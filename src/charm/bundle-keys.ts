/** The keys of the bundle format that grigri does not act on. Each is checked, and none is dropped without a word. */
import { count } from "../base/names.ts";
import { type Document, withoutEmpty } from "./bundle-document.ts";
import { quote } from "./findings.ts";
import { type Field, type Fields, get, type Tree, type TreeReader, toValue } from "./tree.ts";

/** Why each key that is safe to ignore has no effect. */
const ignoredKeys: Readonly<Record<string, string>> = {
  devices: "grigri does not attach devices",
  plan: "it is obsolete",
};

export const inertApplicationKeys = [...Object.keys(ignoredKeys), "offers", "placement"];

const betweenModels = "relations between models are not supported";

function saysNothing(tree: Tree): boolean {
  return tree.kind === "null" || (tree.kind === "map" && tree.fields.size === 0);
}

/** Whether the bundle is for a Kubernetes model. */
export function readBundleType(read: TreeReader, settings: Fields): boolean {
  const [type, series] = [get(settings, "bundle"), get(settings, "series")];
  const old = series?.kind === "scalar" && series.text === "kubernetes" ? series : undefined;
  const mark = read.choice(type, '"bundle"', ["kubernetes"]) ? type : old;
  if (!mark) return false;
  read.findings.unsupported(mark.at, "Kubernetes bundles are not supported", "use the bundle's version for machines");
  const machines = get(settings, "machines");
  if (machines && !saysNothing(machines))
    read.findings.problem(machines.at, "a Kubernetes bundle has no machines", 'remove "machines"');
  return true;
}

/** The offers of other models that the bundle consumes, by the name that it gives each. */
export function readSaas(read: TreeReader, settings: Fields): Map<string, Document> {
  const entries = [...read.map(get(settings, "saas"), '"saas"')].filter(([, { value }]) => value.kind !== "null");
  return new Map(
    entries.map(([name, { at, value }]) => {
      const hint = `deploy that application in this bundle; ${betweenModels}`;
      read.findings.unsupported(at, `"saas" is not supported, so ${quote(name)} cannot be consumed`, hint);
      const fields = read.map(value, `saas ${quote(name)}`);
      read.warnOfUnknownKeys(fields, ["url"]);
      const url = read.text(get(fields, "url"), '"url"') ?? "";
      if (!/^([^\s:/]+:)?([^\s:/]+\/)?[^\s:/.]+\.[^\s:/.]+(:\S+)?$/.test(url)) {
        const form = 'write "url: [CONTROLLER:][USER/]MODEL.OFFER"';
        read.findings.problem(get(fields, "url")?.at ?? at, `saas ${quote(name)} needs an offer's URL`, form);
      }
      return [name, { url }];
    }),
  );
}

function readOffer(read: TreeReader, name: string, { at, value }: Field): Document {
  const fields = read.map(value, `offer ${quote(name)}`);
  read.warnOfUnknownKeys(fields, ["endpoints", "acl"]);
  const endpoints = read
    .oneOrMore(get(fields, "endpoints"), '"endpoints"')
    .map((each) => read.text(each, "an endpoint"));
  if (endpoints.length === 0)
    read.findings.problem(at, `offer ${quote(name)} has no endpoints`, 'list them under "endpoints"');
  const acl = [...read.map(get(fields, "acl"), '"acl"')].map(([user, field]) => [
    user,
    read.choice(field.value, "an access level", ["read", "consume", "admin"]),
  ]);
  return withoutEmpty({ endpoints, acl: Object.fromEntries(acl) });
}

/** An application's inert keys. Those without which the deployment would not be the one described are unsupported. */
export function readInertKeys(read: TreeReader, fields: Fields, isKubernetes: boolean): Document {
  const refuse = (key: string, hint: string): void => {
    const field = fields.get(key);
    if (field && !saysNothing(field.value)) read.findings.unsupported(field.at, `"${key}" is not supported`, hint);
  };
  refuse("offers", `remove it; ${betweenModels}`);
  if (!isKubernetes) refuse("placement", 'it is for Kubernetes; use "to" for machines');
  const offers = [...read.map(get(fields, "offers"), '"offers"')];
  read.map(get(fields, "devices"), '"devices"');
  // On Kubernetes a placement selects nodes, and a resource may be an image's name.
  const verbatim = ["devices", "placement", ...(isKubernetes ? ["to", "resources"] : [])];
  return {
    offers: Object.fromEntries(offers.map(([name, field]) => [name, readOffer(read, name, field)])),
    ...Object.fromEntries(
      [...fields].flatMap(([key, { value }]) => (verbatim.includes(key) ? [[key, toValue(value)]] : [])),
    ),
  };
}

/** One warning for each key, at its first use, however many applications and machines have it. */
export function warnOfIgnoredKeys(read: TreeReader, owners: readonly Fields[]): void {
  for (const [key, reason] of Object.entries(ignoredKeys)) {
    const [first, ...others] = owners
      .flatMap((fields) => fields.get(key) ?? [])
      .filter(({ value }) => !saysNothing(value));
    const elsewhere = others.length > 0 ? `, here and ${count(others.length, "more time")}` : "";
    if (first) read.findings.warn(first.at, `"${key}" is ignored${elsewhere}: ${reason}`);
  }
}
