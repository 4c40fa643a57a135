import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import type { Pool } from "../../base/volumes.ts";
import { isPoolName } from "../../charm/storage.ts";
import { setting } from "../../model/model-config.ts";
import { findPool, poolsOf, providersOf } from "../../model/pools.ts";
import type { Model } from "../../model/world.ts";
import { edit, findModel, type Handlers } from "./operation.ts";

function findOwnPool(model: Model, name: string): Pool {
  const pool = findPool(model, name);
  if (model.pools.get(name)) return pool;
  throw new GrigriError("conflict", `storage pool "${name}" is built in`, { hint: "create one of your own" });
}

function checkPool(model: Model, { name, provider, attributes }: Pool): void {
  if (!isPoolName(name)) {
    const hint = 'start with a letter, and use up to 63 letters, digits, "-" and "_"';
    throw new GrigriError("invalid", `"${name}" is not a valid pool name`, { hint });
  }
  if (!providersOf(model).includes(provider)) throw notFound("storage provider", provider, providersOf(model));
  const { volumes } = model.cloud.facts;
  const known = volumes?.provider === provider ? volumes.attributes : [];
  const unknown = Object.keys(attributes).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new GrigriError("invalid", `storage provider "${provider}" has no setting "${unknown}"`, {
    hint: known.length > 0 ? `it has: ${known.join(", ")}` : "it has none",
  });
}

export const poolOperations: Handlers<
  "storage-pools" | "create-storage-pool" | "update-storage-pool" | "remove-storage-pool"
> = {
  "storage-pools": (context, params) => poolsOf(findModel(context, params.model)),

  "create-storage-pool": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const { name, provider, attributes } = params;
      if (poolsOf(model).some((pool) => pool.name === name)) {
        const hint = `"grigri update-storage-pool ${name}" changes it`;
        throw new GrigriError("already-exists", `storage pool "${name}" already exists`, { hint });
      }
      checkPool(model, params);
      model.pools.put({ name, provider, attributes });
      changes.push(`Created storage pool "${name}"`);
    }),

  "update-storage-pool": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const pool = { ...findOwnPool(model, params.name), attributes: params.attributes };
      if (params.provider !== undefined && params.provider !== pool.provider) {
        throw new GrigriError("invalid", `storage pool "${pool.name}" cannot change its provider, "${pool.provider}"`, {
          hint: "create another pool",
        });
      }
      checkPool(model, pool);
      model.pools.put(pool);
      changes.push(`Updated storage pool "${pool.name}", for the storage that is added from now on`);
    }),

  "remove-storage-pool": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const pool = findOwnPool(model, params.name);
      const { name } = pool;
      const defaults = ["storage-default-block-source", "storage-default-filesystem-source"] as const;
      const users = [
        ...model.applications
          .all()
          .flatMap((each) => (Object.values(each.storage).some((terms) => terms.pool === name) ? each.name : [])),
        ...model.storage.all().flatMap((storage) => (storage.pool.name === name ? storage.id : [])),
        ...defaults.filter((key) => setting(model.row, key) === name),
      ];
      if (users.length > 0)
        throw new GrigriError("conflict", `storage pool "${name}" is in use by ${users.slice(0, 10).join(", ")}`);
      model.pools.delete(pool);
      changes.push(`Removed storage pool "${name}"`);
    }),
};
