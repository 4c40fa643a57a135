import { deployBundle } from "../client/bundles.ts";
import type { Deployment } from "../client/deploy.ts";
import { type FlagValues, list } from "./flags.ts";
import { reportChanges } from "./output.ts";
import { type modelFlag, openModel } from "./session.ts";

export const bundleFlags = {
  overlay: list("FILE", "A bundle to lay over this one; may be repeated"),
};

export async function deployBundleFrom(
  path: string,
  flags: FlagValues<typeof bundleFlags & typeof modelFlag>,
  how: Omit<Deployment, "model"> & { dryRun?: boolean },
): Promise<void> {
  const { connection, model } = await openModel(flags.model);
  return reportChanges(await deployBundle(connection, path, { ...how, model, overlays: flags.overlay }));
}
