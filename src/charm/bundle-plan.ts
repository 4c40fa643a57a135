/** The terms in which a client and a controller speak of a bundle and the model that it describes. */
import type { Strings } from "../base/records.ts";
import type { CharmDefinition, ConfigValue } from "./definition.ts";
import { joinChannel, splitChannel } from "./origin.ts";

/** `--map-machines`: the model's machine for each of the bundle's, and whether the rest go by their own numbers. */
export type MachineMap = Readonly<{ existing: boolean; pairs: Strings }>;

export type Field =
  | "charm"
  | "channel"
  | "base"
  | "constraints"
  | "option"
  | "binding"
  | "storage"
  | "resource"
  | "exposure"
  | "trust"
  | "annotation"
  | "machine";

/** One setting. Null stands for none. Those of something new need no reason of their own. */
export type Difference = Readonly<{
  field: Field;
  key?: string | undefined;
  from: ConfigValue | null;
  to: ConfigValue | null;
  reason?: string | undefined;
}>;

/** One entry of a plan, as a user reads it. */
export type BundleChange = Readonly<{
  action: "add" | "change" | "remove";
  kind: "application" | "machine" | "unit" | "relation" | "storage";
  name: string;
  reason: string;
  /** Where the bundle asks for it. */
  at?: string | undefined;
  settings: readonly Difference[];
}>;

/** With the keys of Juju's `diff-bundle`. */
export type BundleDiff = Readonly<Partial<Record<"applications" | "machines" | "relations", object>>>;

/** Documents with the format's own keys. Only an overlay may have `exposed-endpoints`. */
export type ExportedBundle = Readonly<{ bundle: object; overlay: object | null; warnings: readonly string[] }>;

/** How a bundle names a charm that the model has, whose files may be nowhere else. */
export function localCharmUrl({ definition, revision }: { definition: CharmDefinition; revision: number }): string {
  return `local:${definition.name}-${revision}`;
}

/** A channel with no track stays on the deployed one, so that a new default in the store is no surprise upgrade. */
export function followedChannel(wanted: string | undefined, deployed: string): string {
  const asked = splitChannel(wanted ?? deployed);
  return joinChannel({ ...asked, track: asked.track ?? splitChannel(deployed).track });
}

/** What a charm asks of its machines was settled when it was deployed, perhaps with `--force`, and is not asked again. */
export function asDeployed(charm: CharmDefinition): CharmDefinition {
  return { ...charm, bases: [], unmetAssumptions: [], lxdProfile: null };
}
