/** The small languages inside a bundle's values. */
import { isApplicationName } from "../base/names.ts";
import { baseOfSeries, isSeries } from "./base.ts";
import type { BundlePlacement } from "./bundle.ts";
import { invalid, quote } from "./findings.ts";

export function isMachineId(text: string): boolean {
  return /^(0|[1-9]\d{0,8})$/.test(text);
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
  /** `base` is that of the series in the URL, and `legacy` marks a Charm Store URL. */
  | { readonly kind: "store"; readonly name: string; readonly base: string | undefined; readonly legacy: boolean };

/** Reads a path, a Charmhub name, or a `local:` or `cs:` URL of old. */
export function parseCharmReference(written: string): CharmReference {
  const text = written.trim();
  if (/^[./]/.test(text)) return { kind: "path", path: text };
  if (/^local:./.test(text)) return { kind: "local", path: text.slice("local:".length) };
  const [, scheme, owner, folders = "", name = "", revision] =
    /^(?:(ch|cs):(?:~([a-z\d.-]+)\/)?((?:[a-z\d]+\/){0,2}))?([a-z\d-]{1,100}?)(-\d+)?$/.exec(text) ?? [];
  if (!isApplicationName(name)) {
    throw invalid(`${quote(text)} is neither a path nor a charm's name`, 'start a path with "./", "../" or "/"');
  }
  if (revision && scheme !== "cs") {
    throw invalid(
      `${quote(text)} has a revision in its name`,
      `write "charm: ${name}" and "revision: ${revision.slice(1)}"`,
    );
  }
  const series = folders.split("/").find(isSeries);
  const base = series && baseOfSeries(series);
  return { kind: "store", name: owner ? `${owner}-${name}` : name, base, legacy: scheme === "cs" };
}

/** `[track/]risk[/branch]`, or a track alone. It stays as it was written, as only the store knows the default track. */
export function checkedChannel(written: string): string {
  const text = written.trim();
  const risk = "(stable|candidate|beta|edge)";
  const word = "[\\w.+-]{1,100}";
  if (new RegExp(`^(${word}|(${word}/)?${risk}(/${word})?)$`).test(text)) return text;
  throw invalid(`${quote(text)} is not a channel`, "write [TRACK/]RISK, where RISK is stable, candidate, beta or edge");
}
