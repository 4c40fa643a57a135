/** What `deploy`, `plan`, `apply` and `diff-bundle` share. */

import type { MachineMap } from "../charm/bundle-plan.ts";
import { isMachineId } from "../charm/bundle-syntax.ts";
import { type BundleRequest, deployBundle, type PreparedBundle, planBundle, prepareBundle } from "../client/bundles.ts";
import type { Connection } from "../client/connection.ts";
import type { Deployment } from "../client/deploy.ts";
import { commaList, type Flag, type FlagValues, list, toggle, usageError } from "./flags.ts";
import { reportChanges, wantsColor } from "./output.ts";
import { renderPlan } from "./render/plan.ts";
import { type modelFlag, openModel } from "./session.ts";
import { channelFlag } from "./store-flags.ts";
import { note, print, warn } from "./terminal.ts";

function readMachineMap(entries: readonly string[]): MachineMap {
  const pairs = new Map<string, string>();
  for (const entry of entries.filter((each) => each !== "existing")) {
    const [from = "", to = "", ...rest] = entry.split("=").map((part) => part.trim());
    if (rest.length > 0 || !isMachineId(from) || !isMachineId(to))
      throw usageError(`expected "existing" or BUNDLE-ID=MODEL-ID, not "${entry}"`, "write it as in existing,3=4");
    if (pairs.has(from)) throw usageError(`machine ${from} of the bundle is given twice`);
    pairs.set(from, to);
  }
  return { existing: entries.includes("existing"), pairs: Object.fromEntries(pairs) };
}

const mapEntries = commaList("existing,ID=ID", "Use the model's machines for the bundle's: by number, or as paired");
const mapMachines: Flag<MachineMap | undefined> = {
  ...mapEntries,
  read: (values) => (values.length > 0 ? readMachineMap(mapEntries.read(values)) : undefined),
};

export const bundleFlags = {
  overlay: list("FILE", "A bundle to lay over this one; may be repeated"),
  "map-machines": mapMachines,
};

export const desiredFlags = {
  ...bundleFlags,
  ...channelFlag,
  prune: toggle("Also remove what the model has and the bundle does not"),
  "destroy-storage": toggle("With --prune: also delete the volumes of the units that go"),
  force: toggle("Accept a base that a charm does not list"),
};

export function readPruning(
  flags: FlagValues<typeof desiredFlags>,
): Pick<BundleRequest, "force" | "prune" | "destroyStorage"> {
  if (flags["destroy-storage"] && !flags.prune) throw usageError("--destroy-storage needs --prune");
  return { force: flags.force, prune: flags.prune, destroyStorage: flags["destroy-storage"] };
}

export async function openBundle(
  path: string,
  flags: FlagValues<typeof bundleFlags & typeof modelFlag>,
  how: Omit<BundleRequest, "model" | "openStore">,
): Promise<{ connection: Connection; prepared: PreparedBundle }> {
  const { connection, model } = await openModel(flags.model);
  const prepared = await prepareBundle(connection, path, {
    ...how,
    model,
    overlays: flags.overlay,
    machines: flags["map-machines"],
    openStore: async () => (await import("./store.ts")).openStore(connection, model),
  });
  return { connection, prepared };
}

export async function deployBundleFrom(
  path: string,
  flags: FlagValues<typeof bundleFlags & typeof modelFlag>,
  how: Omit<Deployment, "model"> & { dryRun?: boolean },
): Promise<void> {
  const { connection, prepared } = await openBundle(path, flags, how);
  if (!how.dryRun) return reportChanges(await deployBundle(connection, prepared));
  const plan = await planBundle(connection, prepared);
  for (const warning of plan.warnings) warn(warning);
  await print(renderPlan(plan.changes, wantsColor({ color: false, "no-color": false, output: undefined })));
  note("This was a dry run: nothing has changed.");
}
