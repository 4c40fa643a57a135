/** The small languages inside a bundle's values. */
import type { GrigriError } from "../base/errors.ts";
import { isApplicationName } from "../base/names.ts";
import { suggest } from "../base/suggest.ts";
import type { BundlePlacement } from "./bundle.ts";
import { invalid, quote } from "./findings.ts";
import { parseStoreName, type StoreName, splitChannel } from "./origin.ts";

export function isMachineId(text: string): boolean {
  return /^(0|[1-9]\d{0,8})$/.test(text);
}

export function unknownApplication(name: string, known: Iterable<string>): GrigriError {
  return invalid(`application ${quote(name)} not found`, suggest(name, known) ?? 'list it under "applications"');
}

function targetOf(text: string): BundlePlacement["target"] | undefined {
  if (text === "new") return { kind: "new" };
  if (isMachineId(text)) return { kind: "machine", id: text };
  const [, application = "", unit] = /^([^/=]*)(?:[/=](\d{1,9}))?$/.exec(text) ?? [];
  if (!isApplicationName(application)) return undefined;
  return unit === undefined ? { kind: "unit", application } : { kind: "unit", application, unit: Number(unit) };
}

/** Reads `[container:](machine | new | application | application/unit)`. juju-deployer wrote `=` for the `/`. */
export function parsePlacement(text: string): Omit<BundlePlacement, "at"> {
  const [, container, rest = ""] = /^(?:(lxd|lxc|kvm):)?(.*)$/.exec(text.trim()) ?? [];
  const target = targetOf(rest);
  if (!target) {
    throw invalid(`${quote(text)} is not a placement`, 'give a machine\'s number, "new", an application or a unit');
  }
  return container ? { container: container === "lxc" ? "lxd" : container, target } : { target };
}

export type CharmReference =
  | { readonly kind: "path" | "local"; readonly path: string }
  | ({ readonly kind: "store" } & Omit<StoreName, "revision">);

/** Reads a path, a Charmhub name, or a `local:` or `cs:` URL of old. */
export function parseCharmReference(written: string): CharmReference {
  const text = written.trim();
  if (/^[./]/.test(text)) return { kind: "path", path: text };
  if (/^local:./.test(text)) return { kind: "local", path: text.slice("local:".length) };
  const { revision, ...store } = parseStoreName(text);
  if (revision === undefined || store.legacy) return { kind: "store", ...store };
  const hint = `write "charm: ${store.name}" and "revision: ${revision}"`;
  throw invalid(`${quote(text)} has a revision in its name`, hint);
}

/** It stays as it was written, so that `1.30` is not `1.30/stable` in what the user reads back. */
export function checkedChannel(text: string): string {
  splitChannel(text);
  return text.trim();
}
