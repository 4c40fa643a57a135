/** Plans, applies and compares bundles. */
import { own } from "../base/records.ts";
import { type Bundle, type BundleApplication, charmKey, isLocal } from "../charm/bundle.ts";
import type { BundleDiff, MachineMap } from "../charm/bundle-plan.ts";
import { Findings } from "../charm/findings.ts";
import { readBundle } from "../host/bundle-source.ts";
import type { LocalCharm } from "../host/charm-source.ts";
import type { BundlePlan } from "../protocol/bundles.ts";
import type { CallParams } from "../protocol/operations.ts";
import type { SuppliedResources } from "../protocol/resources.ts";
import type { Changed } from "../protocol/results.ts";
import { type BundleCharm, type BundleResource, CharmFinder } from "./bundle-charms.ts";
import type { Store } from "./charmhub/store.ts";
import type { Connection } from "./connection.ts";
import { type Deployment, uploadAndApply, withWarnings } from "./deploy.ts";
import { uploadResources } from "./resources.ts";

export interface BundleRequest extends Deployment {
  readonly overlays?: readonly string[];
  readonly machines?: MachineMap;
  /** Also remove what the bundle does not have. */
  readonly prune?: boolean;
  readonly destroyStorage?: boolean;
  /** Called only if the bundle needs the store. */
  readonly openStore: () => Promise<Store>;
}

type Supplies = Readonly<{ charm: BundleCharm; resources: Readonly<Record<string, BundleResource>> }>;

/** A bundle as it was read at one moment, so that what is applied is what was planned. */
export interface PreparedBundle {
  readonly bundle: Bundle;
  readonly request: BundleRequest;
  /** By application. */
  readonly supplies: ReadonlyMap<string, Supplies>;
  readonly warnings: readonly string[];
}

/** Reads and checks the whole bundle, so that all errors come together. It downloads and uploads nothing. */
export async function prepareBundle(
  connection: Connection,
  path: string,
  request: BundleRequest,
): Promise<PreparedBundle> {
  const deployed = await connection.call("deployed-charms", { model: request.model });
  const target = { ...deployed.target, force: request.force ?? false };
  const finder = new CharmFinder({ ...deployed, target }, request.openStore);
  const resolve = async (application: BundleApplication): Promise<BundleCharm | undefined> =>
    isLocal(application) ? undefined : finder.find(application);
  const { bundle, charms, warnings } = await readBundle(path, { overlays: request.overlays, target, resolve });

  const found = new Map<string, BundleCharm>();
  for (const application of bundle.applications) {
    const charm = charms.get(charmKey(application));
    if (charm)
      found.set(application.name, "archive" in charm ? { ...charm, origin: null, fetch: async () => charm } : charm);
  }
  // Now that the whole bundle is known, each application gets the release that suits its own channel and neighbours.
  const findings = new Findings();
  const supplies = new Map<string, Supplies>();
  const supply = async (application: BundleApplication): Promise<void> => {
    const local = isLocal(application) ? found.get(application.name) : undefined;
    const charm = local ?? (await finder.find(application, finder.basesAround(bundle, application, found)));
    found.set(application.name, charm);
    supplies.set(application.name, { charm, resources: await finder.resources(path, application, charm) });
  };
  const rank = ({ name }: BundleApplication): number => Number(found.get(name)?.definition.subordinate);
  for (const application of bundle.applications.toSorted((a, b) => rank(a) - rank(b)))
    await supply(application).catch((error: unknown) => findings.caught(application.at, error));
  findings.settle(`cannot deploy ${path}`);
  return { bundle, request, supplies, warnings };
}

/** `sent` has, by application, the resources as they were uploaded. */
function paramsOf(
  { bundle, request, supplies }: PreparedBundle,
  sent: Readonly<Record<string, SuppliedResources>> = {},
): CallParams<"deploy-bundle"> {
  const { model, force, trust, machines, prune, destroyStorage } = request;
  const charms = Array.from(supplies, ([name, { charm, resources }]) => {
    const ids = Object.fromEntries(Object.entries(resources).map(([resource, { id }]) => [resource, id]));
    return [name, { sha256: charm.sha256, origin: charm.origin, resources: { ...ids, ...own(sent, name) } }];
  });
  return { model, force, trust, machines, prune, destroyStorage, bundle, charms: Object.fromEntries(charms) };
}

export async function planBundle(connection: Connection, prepared: PreparedBundle): Promise<BundlePlan> {
  const unsent = [...prepared.supplies.values()].flatMap(({ charm }) =>
    charm.fetch ? [[charm.sha256, charm.definition]] : [],
  );
  const plan = await connection.call("plan-bundle", { ...paramsOf(prepared), definitions: Object.fromEntries(unsent) });
  return { ...plan, warnings: [...new Set([...prepared.warnings, ...plan.warnings])] };
}

/** With the id of a plan, it does that or nothing. */
export async function applyBundle(connection: Connection, prepared: PreparedBundle, plan?: string): Promise<Changed> {
  const archives = new Map<string, LocalCharm>();
  const sent: Record<string, SuppliedResources> = {};
  for (const [name, { charm, resources }] of prepared.supplies) {
    if (charm.fetch && !archives.has(charm.sha256)) archives.set(charm.sha256, await charm.fetch());
    for (const [resource, { withFile }] of Object.entries(resources)) {
      const uploaded = await withFile?.((file) => uploadResources(connection, charm.definition, { [resource]: file }));
      sent[name] = { ...own(sent, name), ...uploaded };
    }
  }
  return uploadAndApply(connection, [...archives.values()], prepared.request, (allowUnisolated) =>
    connection.call("deploy-bundle", { ...paramsOf(prepared, sent), allowUnisolated, plan }),
  );
}

export async function deployBundle(connection: Connection, prepared: PreparedBundle): Promise<Changed> {
  // What the model would refuse is better found before a long download.
  if ([...prepared.supplies.values()].some(({ charm }) => charm.released)) await planBundle(connection, prepared);
  return withWarnings(await applyBundle(connection, prepared), prepared.warnings);
}

export async function diffBundle(
  connection: Connection,
  path: string,
  request: Pick<BundleRequest, "model" | "overlays" | "machines"> & { readonly annotations: boolean },
): Promise<{ diff: BundleDiff; warnings: readonly string[] }> {
  const { overlays, ...params } = request;
  const { target } = await connection.call("deployed-charms", { model: request.model });
  const { bundle, charms, warnings } = await readBundle(path, { overlays, target: { ...target, force: true } });
  const names = bundle.applications.map((each) => [each.name, charms.get(charmKey(each))?.definition.name ?? ""]);
  return {
    diff: await connection.call("diff-bundle", { ...params, bundle, names: Object.fromEntries(names) }),
    warnings,
  };
}
