import type { Strings } from "../base/records.ts";
import type { StorageKind } from "../base/volumes.ts";

/** What a packed charm is defined by. */
export const definitionFiles = [
  "metadata.yaml",
  "config.yaml",
  "actions.yaml",
  "manifest.yaml",
  "lxd-profile.yaml",
  "revision",
] as const;

export type ConfigValue = string | number | boolean;
export type Config = Readonly<Record<string, ConfigValue>>;

export interface OptionSpec {
  readonly type: "string" | "int" | "float" | "boolean" | "secret";
  readonly default?: ConfigValue;
  readonly description: string;
}

export interface Endpoint {
  readonly name: string;
  readonly role: "provider" | "requirer" | "peer";
  readonly interface: string;
  readonly scope: "global" | "container";
  /** The most relations that it takes, or null for any number. */
  readonly limit: number | null;
  readonly optional: boolean;
}

export interface Store {
  readonly name: string;
  readonly kind: StorageKind;
  /** The fewest and the most instances of it that a unit may have. Null means any number. */
  readonly minimum: number;
  readonly maximum: number | null;
  /** MiB, or 0. */
  readonly minimumSize: number;
  /** Where a filesystem is to be mounted, or empty. */
  readonly location: string;
  readonly readOnly: boolean;
  readonly shared: boolean;
}

export interface CharmBase {
  /** As in `ubuntu@24.04`. */
  readonly base: string;
  /** Empty means any. */
  readonly architectures: readonly string[];
}

export interface ResourceSpec {
  readonly name: string;
  readonly type: "file" | "oci-image";
  /** What the file is called on a unit. */
  readonly filename: string;
  readonly description: string;
}

export interface ActionSpec {
  readonly description: string;
  /** It does not wait for the machine lock. */
  readonly parallel: boolean;
  /** Tasks of one group run one at a time. Empty for none. */
  readonly executionGroup: string;
  /** A JSON Schema for the object of parameters, as Juju builds it: `type`, `title`, `description`, `properties`. */
  readonly schema: Readonly<Record<string, unknown>>;
}

/** From `lxd-profile.yaml`. */
export interface LxdProfile {
  readonly description: string;
  readonly config: Strings;
  readonly devices: Readonly<Record<string, Strings>>;
}

/** What a charm's files declare. Plain JSON, because it is stored. */
export interface CharmDefinition {
  readonly name: string;
  readonly summary: string;
  readonly description: string;
  readonly subordinate: boolean;
  /** True for a charm that needs Kubernetes. */
  readonly kubernetes: boolean;
  /** Includes the implicit `juju-info`. */
  readonly endpoints: readonly Endpoint[];
  readonly extraBindings: readonly string[];
  readonly options: Readonly<Record<string, OptionSpec>>;
  /** Empty if the charm names none, and then it runs on any. */
  readonly bases: readonly CharmBase[];
  readonly storage: readonly Store[];
  readonly resources: readonly ResourceSpec[];
  readonly actions: Readonly<Record<string, ActionSpec>>;
  /** What its `assumes` asks for and grigri lacks, in words. Empty if all of it holds. */
  readonly unmetAssumptions: readonly string[];
  readonly lxdProfile: LxdProfile | null;
  /** From the `revision` file, or 0. */
  readonly revision: number;
  /** Only in a patch from `refresh --watch`: the SHA-256 of the archive that it lies over. */
  readonly beneath?: string;
}
