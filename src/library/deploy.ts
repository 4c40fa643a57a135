import { fileURLToPath } from "node:url";
import { GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";
import type { MachineMap } from "../charm/bundle-plan.ts";
import { deployBundle, prepareBundle } from "../client/bundles.ts";
import { locate, lookUp } from "../client/charmhub/locate.ts";
import { readStoreName } from "../client/charmhub/names.ts";
import { cacheIn, type Store, storeOfModel } from "../client/charmhub/store.ts";
import { absolutePath, deployCharm, localPath } from "../client/deploy.ts";
import { type Located, locatePath } from "../client/deploy-source.ts";
import type { Changed } from "../protocol/results.ts";
import type { Context } from "./context.ts";

export type Settings = Readonly<Record<string, string | number | boolean>>;

/** Each is the flag of `grigri deploy` with that name. One that does not fit the source is refused. */
export interface DeployOptions {
  readonly trust?: boolean;
  readonly force?: boolean;
  /** Agrees to run the charms as this user, on a cloud without isolation. */
  readonly allowUnisolated?: boolean;

  readonly channel?: string;
  readonly revision?: number;

  readonly application?: string;
  readonly units?: number;
  readonly to?: string[];
  readonly config?: Settings;
  readonly constraints?: string;
  readonly base?: string;
  readonly storage?: Strings;
  readonly attachStorage?: string[];
  /** A space for each endpoint. The key "" stands for all the others. */
  readonly bindings?: Strings;
  /** A file's path, or a revision in the store. */
  readonly resources?: Readonly<Record<string, string | number>>;

  readonly overlays?: readonly string[];
  readonly mapMachines?: MachineMap;
}

export function asText(settings: Settings = {}): Strings {
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, `${value}`]));
}

function refuse(options: object, what: string): void {
  const given = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [name]));
  if (given.length > 0) throw new GrigriError("usage", `${what} does not take ${given.join(", ")}`);
}

export async function deploy(
  { files, connection, reporter }: Context,
  model: string,
  source: string | URL,
  options: DeployOptions,
): Promise<Changed> {
  const { trust, force, allowUnisolated, channel, revision, overlays, mapMachines, ...forCharm } = options;
  const deployment = { model, trust, force, allowUnisolated };
  const choices = Object.fromEntries(
    Object.entries(options.resources ?? {}).map(([name, each]) => [
      name,
      typeof each === "number" ? each : { path: absolutePath(each), revision: null },
    ]),
  );
  const openStore = (): Promise<Store> => storeOfModel(connection, model, { cache: cacheIn(files.folder) });
  const path = typeof source === "string" ? localPath(source) : fileURLToPath(source);
  let found: Located;
  if (path === undefined) {
    const named = readStoreName(`${source}`, reporter.warn);
    found = locate(await lookUp({ connection, model, store: await openStore() }, named, options), options, choices);
  } else {
    refuse({ channel, revision }, "a path");
    found = await locatePath(path, choices);
  }

  if ("bundle" in found) {
    refuse(forCharm, "a bundle");
    const request = { ...deployment, overlays, machines: mapMachines, openStore };
    return deployBundle(connection, await prepareBundle(connection, await found.bundle(), request));
  }
  const {
    application,
    units,
    to,
    config,
    constraints,
    base,
    storage,
    attachStorage,
    bindings,
    resources: _,
    ...unknown
  } = forCharm;
  refuse({ overlays, mapMachines, ...unknown }, "a charm");
  const { charm, ...supplied } = await found.supply(connection, false);
  const placing = { application, units, to, constraints, base, storage, attachStorage, bindings };
  return deployCharm(connection, charm, { ...deployment, ...placing, config: asText(config), ...supplied });
}
