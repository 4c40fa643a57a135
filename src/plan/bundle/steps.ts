/** What the comparison of a bundle with a model takes and gives. */
import type { Strings } from "../../base/records.ts";
import type { Bundle, BundleApplication, BundleMachine } from "../../charm/bundle.ts";
import type { Difference, MachineMap } from "../../charm/bundle-plan.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { Origin } from "../../charm/origin.ts";
import type { ApplicationRow } from "../../model/entities.ts";

export type ResourceId = Readonly<{ sha256: string; size: number; revision: number | null }>;

export type WantedCharm = Readonly<{
  sha256: string;
  definition: CharmDefinition;
  origin: Origin | null;
  /** Those that the bundle asks for, or that come with the charm. Any other stays as it is. */
  resources: Readonly<Record<string, ResourceId>>;
}>;

export type Desired = Readonly<{
  bundle: Bundle;
  /** By application. */
  charms: ReadonlyMap<string, WantedCharm>;
  machines: MachineMap;
  /** What the bundle does not have is to go. */
  prune: boolean;
}>;

/** The settings of an application that a bundle can give. */
export type Terms = Pick<
  ApplicationRow,
  "config" | "constraints" | "bindings" | "storage" | "exposure" | "trusted" | "annotations"
>;

type Configuring = Readonly<{
  wanted: BundleApplication;
  charm: WantedCharm;
  terms: Terms;
  settings: readonly Difference[];
}>;

/** A machine that does not exist yet has no id, so steps name machines by their keys in the bundle's `Placements`. */
export type BundleStep = Readonly<{ reason: string; at?: string }> &
  Readonly<
    | ({ kind: "add-application"; base: string | undefined; beside: readonly string[] } & Configuring)
    | ({ kind: "change-application" } & Configuring)
    | {
        kind: "add-machine";
        key: string;
        /** The application that it is first needed for. */
        tenant: string;
        listed: BundleMachine | undefined;
        /** For a container, its host's key. */
        parent: string | undefined;
        holdsOnlyContainers: boolean;
      }
    | { kind: "change-machine"; name: string; annotations: Strings; settings: readonly Difference[] }
    | { kind: "add-unit"; application: string; key: string }
    | { kind: "add-relation"; name: string; ends: readonly [string, string] }
    | { kind: "remove-relation"; name: string; id: number }
    | { kind: "remove-unit"; name: string }
    | { kind: "remove-application"; name: string }
    | { kind: "remove-machine"; name: string }
  >;

export type StepOf<Kind extends BundleStep["kind"]> = Extract<BundleStep, { kind: Kind }>;
