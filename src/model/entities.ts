/**
 * The rows of durable intent. A row is never changed in place: a new one takes its place.
 * Times named `since` are wall time, for people. Those named `...At` are the steady clock's, for deadlines.
 */

import type { CloudDefinition } from "../base/cloud-definition.ts";
import type { Hook } from "../base/hooks.ts";
import type { CloudFacts, MachineFacts, Mark, Profiles } from "../base/instances.ts";
import type { OpenedPorts, Publication } from "../base/port-range.ts";
import type { Strings } from "../base/records.ts";
import type { CharmDefinition, Config } from "../charm/definition.ts";
import type { Origin } from "../charm/origin.ts";
import type { StorageFate, StorageTerms } from "./storage-rows.ts";

export type { BagRow, MemberRow, RelationRow } from "./relation-rows.ts";

/** A dying entity is on its way out and never comes back. A dead one has no row. */
export type Life = "alive" | "dying";

export type ControllerRow = Readonly<{
  uuid: string;
  name: string;
  life: Life;
  /** Rises when state goes back in time. Agents refuse an older one. */
  epoch: number;
  caCert: string;
  cloud: string;
  /** Settings that each new model starts with, on any cloud. */
  modelDefaults: Config;
}>;

export type UserRow = Readonly<{ name: string /** `scheme:hash`. */; password: string }>;

/** A cloud that models may be added on. */
export type DefinitionRow = Readonly<{ name: string; definition: CloudDefinition }>;

/** Settings that each new model in a region starts with. The region "" stands for the whole cloud. */
export type DefaultsRow = Readonly<{ cloud: string; region: string; config: Config }>;

export type CredentialRow = Readonly<{
  cloud: string;
  name: string;
  authType: string /** Encrypted. */;
  sealed: string;
}>;

/** One place on a cloud, with models on it: a server, region and project, reached with one credential. */
export type CloudRow = Readonly<{
  /** The cloud's name, with a number after it for its second and later places. */
  id: string;
  name: string;
  type: string;
  settings: Strings;
  credential: string | null;
  facts: CloudFacts;
}>;

export type Teardown = Readonly<{
  startedAt: number;
  force: boolean;
  abandon: boolean;
  graceMs: number;
  /** What becomes of volumes. Null until a user has said. */
  storage: StorageFate | null;
}>;

export type ModelRow = Readonly<{
  uuid: string;
  name: string;
  owner: string;
  cloud: string;
  isController: boolean;
  since: number;
  config: Config;
  /** For each new machine, where its own and its application's say nothing. */
  constraints: string;
  /** Set once the model is dying. */
  teardown: Teardown | null;
}>;

/** What a teardown skipped or left. It outlives its model, for a client that comes back to ask. */
export type ReportRow = Readonly<{
  model: string;
  name: string;
  since: number;
  notes: readonly string[];
  abandoned: readonly string[];
}>;

export type CounterRow = Readonly<{ name: string; next: number }>;

export type CharmRow = Readonly<{ sha256: string; revision: number; definition: CharmDefinition }>;

export type ProvisioningStage = "create" | "half-made" | "start" | "agent";

export type ProvisioningFailure = Readonly<{
  stage: ProvisioningStage;
  cause: string;
  /** In a row, at this stage. */
  count: number;
  failedAt: number;
  /** The cloud's ids of the latest instances to have failed. */
  avoid?: readonly string[];
  /** The pause before the next attempt, or null when only `retry-provisioning` makes another. */
  retryMs: number | null;
}>;

export type MachineRow = Readonly<{
  /** A number, or for a container `HOST/lxd/NUMBER`. */
  id: string;
  life: Life;
  since: number;
  base: string;
  constraints: string;
  /**
   * One made for units goes with the last of them. A controller's is made by a client, which knows it as `bootstrap`,
   * and the controller itself never starts or replaces it. A `member` is to become a controller's, once it is up.
   */
  purpose: "units" | "user" | "bootstrap" | "controller" | "member";
  /** A host name for its cloud, or `ssh:DESTINATION` for a host that a user added. */
  placement: string | null;
  /** How many instances have been asked for. */
  tries: number;
  failure: ProvisioningFailure | null;
  /** The attempt whose agent enrolled. It is this machine for good. */
  instance: string | null;
  credentialHash: string | null;
  facts: MachineFacts | null;
  /** When it goes, its instance is released instead of deleted. */
  keepInstance: boolean;
  /** Null when the cloud is known to publish nothing for it. */
  published: readonly Publication[] | null;
  annotations: Strings;
}>;

/** One line of the ledger: an instance that was, or may have been, made. It goes only when the instance has. */
export type AttemptRow = Readonly<{
  /** The instance's name, unique to the attempt. */
  name: string;
  /** Null once no machine wants it. */
  machine: string | null;
  mark: Mark;
  tokenHash: string | null;
  zone: string | null;
  instanceId: string | null;
  publicAddress: string | null;
  /** As the cloud last listed them, and what it calls the instance. */
  addresses: readonly string[];
  displayName: string | null;
  /** The ids of the security groups that it is known to have been given. One is taken out before we take it off. */
  groups: readonly string[];
  /** The LXD profiles that it was last asked to have, and the applications for which no list has shown that yet. */
  profiles: Readonly<{ asked: Profiles; pending: readonly string[] }>;
  /** Whether a list has ever shown it. Until then, absence proves nothing before the cloud has settled. */
  listed: boolean;
  /** When it last took a slot to boot in. Null once its agent has arrived. */
  startedAt: number | null;
  /** An instance whose agent does not arrive is restarted once. */
  restart: "none" | "stopping" | "done";
  /** What becomes of an unwanted instance, and why. A disowned one has been swapped for something not ours. */
  fate: Readonly<{ kind: "remove" | "release" | "disown"; reason: string }> | null;
}>;

export type Status = Readonly<{ status: string; message: string; since: number }>;

export type ApplicationRow = Readonly<{
  name: string;
  life: Life;
  charm: string;
  /** Null for a local charm. */
  origin: Origin | null;
  /** Kept here, since applications that share an archive may have it under different revisions. */
  charmRevision: number;
  /** Rises with each new charm or resource, which its units are told of by `upgrade-charm`. */
  charmVersion: number;
  /** Units in error take the latest charm too. */
  forceUnits: boolean;
  base: string;
  constraints: string;
  config: Config;
  /** Rises when the values that a charm would read change. */
  configVersion: number;
  exposed: boolean;
  /** The networks that may reach each endpoint's ports. The key "" stands for every endpoint that has no key. */
  exposure: Readonly<Record<string, readonly string[]>>;
  /** The space of each endpoint. The key "" stands for every endpoint that has no key. */
  bindings: Strings;
  /** For each of its charm's stores. */
  storage: Readonly<Record<string, StorageTerms>>;
  /** Its charm may read the model's cloud credential. */
  trusted: boolean;
  leader: string | null;
  /** Rises with each new leader. */
  term: number;
  leaderSettings: Strings;
  /** Rises with each new leader and each change of settings. */
  leaderVersion: number;
  /** Null until a leader sets it. */
  status: Status | null;
  workloadVersion: string;
  annotations: Strings;
}>;

/** What a unit's charm has last been told. A hook is due wherever this differs from the model. */
export type Told = Readonly<{
  config: number;
  address: string;
  term: number;
  leaderVersion: number;
  boot: string;
  /** The archive that its folder holds, or "" before it has one. */
  charm: string;
  charmVersion: number;
}>;

/** A hook, with what the charm will know once it has completed. */
export type Delivery = Readonly<{ hook: Hook; tells: Partial<Told> /** Of a bag, for `changed`. */; version?: number }>;

export type HookFailure = Readonly<{
  delivery: Delivery;
  detail: string;
  /** The agent died under it, so the charm is not to blame. */
  interrupted: boolean;
  count: number;
  firstAt: number;
  failedAt: number;
  retryMs: number;
  /** A user has asked for a retry now. */
  resolved: boolean;
}>;

export type UnitRow = Readonly<{
  name: string;
  application: string;
  machine: string;
  /** For a subordinate, the unit that it runs beside. */
  principal: string | null;
  life: Life;
  /** It goes without its remaining hooks. */
  force: boolean;
  stage: "new" | "installed" | "started" | "stopped" | "removed";
  told: Told;
  failure: HookFailure | null;
  /** A teardown has already waited out one of its hooks. */
  graceSpent: boolean;
  /** The id of its latest run. The unit that ran longest ago gets the machine lock first. */
  lastRun: number;
  /** When `start` or `update-status` last ran. */
  checkedAt: number;
  /** When its agent status last changed. */
  since: number;
  /** Null until the charm or its agent sets one. */
  workload: (Status & Readonly<{ byCharm: boolean }>) | null;
  ports: readonly OpenedPorts[];
}>;

/** What `state-set` keeps. Apart from the unit's row, which is written far more often. */
export type UnitStateRow = Readonly<{ unit: string; data: Strings }>;

/** The hook that a machine is running. Keyed by machine, so that this row is the machine lock. */
export type RunRow = Readonly<{ machine: string; id: number; unit: string; delivery: Delivery; startedAt: number }>;
