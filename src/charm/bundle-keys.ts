/** The keys of the bundle format that grigri does not act on. None is dropped without a word. */
import { count } from "../base/names.ts";
import { quote } from "./findings.ts";
import { type Fields, get, type Tree, type TreeReader } from "./tree.ts";

/** Why each key that is safe to ignore has no effect. */
const ignoredKeys: Readonly<Record<string, string>> = {
  devices: "grigri does not attach devices",
  plan: "it is obsolete",
};

/** What to do about each key without which the deployment would not be the one that the bundle describes. */
const refusedKeys: Readonly<Record<string, string>> = {
  offers: "remove it; relations between models are not supported",
  placement: 'it is for Kubernetes; use "to" for machines',
};

export const inertApplicationKeys = [...Object.keys(ignoredKeys), ...Object.keys(refusedKeys)];

function saysNothing(tree: Tree): boolean {
  return tree.kind === "null" || (tree.kind === "map" && tree.fields.size === 0);
}

export function refuseUnsupportedSettings(read: TreeReader, settings: Fields): void {
  const type = get(settings, "bundle");
  if (type) {
    const message = read.choice(type, '"bundle"', ["kubernetes"]) && "Kubernetes bundles are not supported";
    if (message) read.findings.problem(type.at, message, "use the bundle's version for machines");
  }
  for (const [name, { at, value }] of read.map(get(settings, "saas"), '"saas"')) {
    if (value.kind === "null") continue;
    const hint = "deploy that application in this bundle; relations between models are not supported";
    read.findings.problem(at, `"saas" is not supported, so ${quote(name)} cannot be consumed`, hint);
  }
}

/** Checks an application's inert keys as Juju would, and refuses those that cannot be ignored. */
export function checkInertKeys(read: TreeReader, fields: Fields): void {
  for (const [key, hint] of Object.entries(refusedKeys)) {
    const field = fields.get(key);
    if (field && !saysNothing(field.value)) read.findings.problem(field.at, `"${key}" is not supported`, hint);
  }
  read.map(get(fields, "devices"), '"devices"');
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
