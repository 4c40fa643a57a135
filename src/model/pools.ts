/** Storage pools, and the terms on which a unit gets storage from one. */
import { GrigriError } from "../base/errors.ts";
import { notFound } from "../base/suggest.ts";
import { machineProviders, type Pool, type StorageKind } from "../base/volumes.ts";
import type { Store } from "../charm/definition.ts";
import type { StorageDirective } from "../charm/storage.ts";
import { setting } from "./model-config.ts";
import type { StorageTerms } from "./storage-rows.ts";
import type { ModelView } from "./world.ts";

const defaultSize = 1024;

export function providersOf({ cloud }: ModelView): string[] {
  return [...(cloud.facts.volumes ? [cloud.facts.volumes.provider] : []), ...machineProviders];
}

/** Each provider is also a pool of its own name. */
export function poolsOf(model: ModelView): Pool[] {
  return [...providersOf(model).map((name) => ({ name, provider: name, attributes: {} })), ...model.pools.all()];
}

export function findPool(model: ModelView, name: string): Pool {
  const pools = poolsOf(model);
  const pool = pools.find((each) => each.name === name);
  if (pool) return pool;
  const names = pools.map((each) => each.name);
  throw notFound("storage pool", name, names);
}

export function kindsOf({ cloud }: ModelView, provider: string): readonly StorageKind[] {
  if (provider === cloud.facts.volumes?.provider) return cloud.facts.volumes.kinds;
  return provider === "loop" ? ["filesystem", "block"] : ["filesystem"];
}

/** Fills in what a directive leaves out, and refuses what the charm or the pool cannot take. */
export function settleTerms(model: ModelView, store: Store, directive: StorageDirective | undefined): StorageTerms {
  const { name, kind, minimum, minimumSize } = store;
  const refuse = (why: string, hint: string): never => {
    throw new GrigriError("invalid", `storage "${name}" ${why}`, { hint });
  };
  if (store.shared && directive) refuse("is shared, which is not supported", "leave it out");
  const pool = findPool(model, directive?.pool ?? defaultPool(model, kind, directive !== undefined));
  if (!kindsOf(model, pool.provider).includes(kind)) {
    const fit = poolsOf(model).filter(({ provider }) => kindsOf(model, provider).includes(kind));
    const names = fit.map((each) => each.name).join(", ");
    refuse(`is a ${kind} store, which pool "${pool.name}" cannot provide`, `choose from: ${names}`);
  }
  const size = directive?.size ?? (minimumSize || defaultSize);
  if (size < minimumSize) refuse(`needs at least ${minimumSize}M`, `${size}M was asked for`);
  return { pool: pool.name, size, count: directive?.count ?? Math.max(minimum, directive ? 1 : 0) };
}

/** As in Juju, a store that nobody mentioned costs no volume. */
function defaultPool(model: ModelView, kind: StorageKind, asked: boolean): string {
  const chosen = setting(model.row, `storage-default-${kind}-source`);
  const { volumes } = model.cloud.facts;
  if (chosen) return chosen;
  if (asked && volumes?.kinds.includes(kind)) return volumes.provider;
  return kind === "block" ? "loop" : "rootfs";
}
