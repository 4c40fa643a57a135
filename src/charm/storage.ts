/** Storage directives, as in `--storage data=cinder,10G,2`. */
import { GrigriError } from "../base/errors.ts";
import { notFound } from "../base/suggest.ts";
import type { CharmDefinition, Store } from "./definition.ts";
import { invalid, quote } from "./findings.ts";
import { readSize } from "./scalars.ts";

/** What was left out is filled in from the charm and the model. `size` is in MiB. */
export type StorageDirective = Readonly<{ pool?: string; count?: number; size?: number }>;

export function isPoolName(name: string): boolean {
  return /^[a-zA-Z][\w-]{0,62}$/.test(name);
}

/** The parts come in any order, and are told apart by their shape. */
export function parseStorageDirective(text: string): StorageDirective {
  const directive: { pool?: string; count?: number; size?: number } = {};
  const refuse = (why: string): never => {
    throw invalid(`storage directive ${quote(text)} ${why}`, "give a pool, a size or a count, as in cinder,10G,2");
  };
  for (const part of text.split(",").map((each) => each.trim())) {
    if (part === "") continue;
    const key = isPoolName(part) ? "pool" : /^\d{1,9}$/.test(part) ? "count" : "size";
    if (key in directive) refuse(`has two ${key}s`);
    if (key === "pool") directive.pool = part;
    else if (key === "count") directive.count = Number(part) || refuse("has a count of 0");
    else directive.size = (/[a-z]$/i.test(part) && readSize(part)) || refuse(`has a bad part, ${quote(part)}`);
  }
  return Object.keys(directive).length > 0 ? directive : refuse("is empty");
}

export function findStore({ storage }: CharmDefinition, name: string): Store {
  const store = storage.find((each) => each.name === name);
  if (store) return store;
  const names = storage.map((each) => each.name);
  if (names.length === 0)
    throw new GrigriError("not-found", `charm storage ${quote(name)} not found`, { hint: "the charm declares none" });
  throw notFound("charm storage", name, names);
}

export function checkCount({ name, minimum, maximum }: Store, count: number): void {
  if (count >= minimum && count <= (maximum ?? count)) return;
  const range = maximum === minimum ? `exactly ${minimum}` : `from ${minimum} to ${maximum ?? "any number"}`;
  throw invalid(`storage "${name}" cannot have a count of ${count}`, `the charm takes ${range}`);
}
