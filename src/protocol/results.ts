/** What each call returns and each stream sends. */

import type { Level } from "../base/access.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import type { CloudFacts, Mark, Space } from "../base/instances.ts";
import type { ModelLogEntry } from "../base/log.ts";
import type { Pool } from "../base/volumes.ts";
import type { ConfigValue, OptionSpec } from "../charm/definition.ts";
import type { AccessResults } from "./access.ts";
import type { AuthorityResults } from "./authority.ts";
import type { BackupEvents, BackupResults } from "./backups.ts";
import type { BundleResults } from "./bundles.ts";
import type { CharmhubResults } from "./charmhub.ts";
import type { Added, ContentEvents, ContentResults } from "./contents.ts";
import type { VisitResults } from "./dashboard.ts";
import type { DatabaseResults } from "./database.ts";
import type { DeployResults } from "./deploy.ts";
import type { FirewallHistory, FirewallReport } from "./firewall.ts";
import type { HealthResults } from "./health.ts";
import type { HistoryResults } from "./history.ts";
import type { MemberResults } from "./members.ts";
import type { RefreshResults } from "./refresh.ts";
import type { ResourceResults } from "./resources.ts";
import type { SecretResults } from "./secrets.ts";
import type { ShowResults } from "./show.ts";
import type { SshRoute } from "./ssh.ts";
import type { StatusReport } from "./status.ts";
import type { StorageDocument } from "./storage.ts";
import type { TaskEvents, TaskResults } from "./tasks.ts";
import type { UpgradeResults } from "./upgrade.ts";

/** What a call changed, or would in a dry run, one line each. No lines means that all was so already. */
export interface Changed {
  readonly changes: readonly string[];
  readonly warnings: readonly string[];
}

export interface ControllerInfo {
  readonly uuid: string;
  readonly name: string;
  readonly life: "alive" | "dying";
  readonly cloud: string;
  readonly caCert: string;
  readonly grigriVersion: string;
  readonly addresses: readonly string[];
}

export interface ModelInfo {
  readonly uuid: string;
  readonly name: string;
  readonly owner: string;
  /** The caller's. */
  readonly access: Level;
  readonly users: readonly {
    readonly name: string;
    readonly displayName: string;
    readonly access: Level /** To the controller. */;
    readonly lastLogin: number | null;
  }[];
  readonly life: "alive" | "dying";
  readonly isController: boolean;
  readonly controllerUuid: string;
  readonly cloud: string;
  readonly cloudType: string;
  readonly region: string;
  readonly cloudFacts: CloudFacts;
  /** Wall time in ms of its creation, or of the start of its destruction. */
  readonly since: number;
  readonly applications: readonly { readonly name: string; readonly units: number }[];
  readonly machines: readonly { readonly id: string; readonly instance: string | null; readonly cores: number }[];
  /** The ids of the storage that volumes hold, for which a teardown needs a user's word. */
  readonly persistentStorage: readonly string[];
}

export interface ConfigSetting extends OptionSpec {
  readonly source: "default" | "user" | "unset";
  readonly value?: ConfigValue;
}

export type ConfigSource = "default" | "controller" | "region" | "model";

export interface ModelDefault {
  /** grigri's own. */
  readonly default?: ConfigValue | undefined;
  /** For the whole cloud. */
  readonly controller?: ConfigValue | undefined;
  readonly regions?: readonly { readonly name: string; readonly value: ConfigValue }[];
}

/** Something that is not yet as it should be, in the planner's words. */
export interface Unmet {
  /** As in `unit web/0` or `machine 3`. */
  readonly subject: string;
  readonly reason: string;
  /** What the user can do about it. */
  readonly next?: string | undefined;
  /** In `why`: something has failed, and it is not just taking its time. */
  readonly troubled?: true;
}

export interface Progress {
  /** The first hundred at most, the most serious first. */
  readonly unmet: readonly Unmet[];
  readonly total: number;
}

export interface CloudInfo {
  readonly name: string;
  readonly definition: CloudDefinition;
  /** Secret attributes never leave the controller. */
  readonly credentials: readonly {
    readonly name: string;
    readonly authType: string;
    readonly models: readonly string[];
  }[];
  readonly models: readonly string[];
}

export interface CallResults
  extends HealthResults,
    HistoryResults,
    UpgradeResults,
    MemberResults,
    AuthorityResults,
    BackupResults,
    DatabaseResults,
    AccessResults,
    VisitResults,
    DeployResults,
    ContentResults,
    CharmhubResults,
    BundleResults,
    TaskResults,
    SecretResults,
    ResourceResults,
    RefreshResults,
    ShowResults {
  clouds: readonly CloudInfo[];
  "put-cloud": Changed;
  "remove-cloud": Changed;
  "put-credential": Changed;
  "remove-credential": Changed;
  /** Each chain runs from the entity down to one root cause. With no chains, `summary` says that all is well. */
  why: { readonly subject: string; readonly summary: string; readonly chains: readonly (readonly Unmet[])[] };
  /** The script holds the machine's token. It writes `mark` nowhere: that is for the caller to keep on the host. */
  "add-host": Changed & { readonly machine: string; readonly mark: Mark; readonly script: string };
  /** Empty on a cloud with a single network. */
  spaces: readonly Space[];
  "reload-spaces": Changed;
  bind: Changed;
  adopt: Changed;
  harvest: Changed;
  "retry-provisioning": Changed;
  "replace-machine": Changed;
  controller: ControllerInfo;
  /** Starts the teardown of every model. Once `watch-removal` is done, the client removes the controller. */
  "destroy-controller": null;
  models: readonly ModelInfo[];
  "show-model": ModelInfo;
  "add-model": Changed & { readonly model: ModelInfo };
  "destroy-model": { readonly uuid: string };
  "model-config": Readonly<Record<string, { readonly value: ConfigValue; readonly source: ConfigSource }>>;
  "model-defaults": Readonly<Record<string, ModelDefault>>;
  "set-model-defaults": Changed;
  "ssh-route": SshRoute;
  /** `label` is the fingerprint and the comment. */
  "ssh-keys": readonly { readonly line: string; readonly label: string }[];
  "add-ssh-keys": Changed;
  "remove-ssh-keys": Changed;
  constraints: string;
  "set-constraints": Changed;
  "set-model-config": Changed;
  status: StatusReport;
  config: {
    readonly application: string;
    readonly charm: string;
    readonly trusted: boolean;
    readonly settings: Readonly<Record<string, ConfigSetting>>;
  };
  "set-config": Changed;
  expose: Changed;
  unexpose: Changed;
  trust: Changed;
  firewall: FirewallReport;
  "firewall-history": FirewallHistory;
  storage: StorageDocument;
  "add-storage": Added;
  "attach-storage": Changed;
  "detach-storage": Changed;
  "remove-storage": Changed;
  "import-filesystem": Changed;
  "storage-pools": readonly Pool[];
  "create-storage-pool": Changed;
  "update-storage-pool": Changed;
  "remove-storage-pool": Changed;
  "remove-application": Changed;
  "add-unit": Added;
  "remove-unit": Changed;
  resolved: Changed;
  integrate: Added;
  "remove-relation": Changed;
  "add-machine": Added;
  "remove-machine": Changed;
}

export interface StreamEvents extends BackupEvents, ContentEvents, TaskEvents {
  "watch-status": StatusReport;
  /** With `settled`, `unmet` lists the units that are not active, for information. `failed` is a hook error. */
  wait: Progress & { readonly state: "waiting" | "settled" | "failed" };
  /**
   * `notes` is the final report: each hook that was skipped, and why. `abandoned` is what was never confirmed gone.
   * `stuck` means that all that is left keeps failing, as `unmet` says. The controller goes on trying.
   */
  "watch-removal": Progress & {
    readonly done: boolean;
    readonly stuck: boolean;
    readonly notes: readonly string[];
    readonly abandoned: readonly string[];
  };
  "debug-log": readonly ModelLogEntry[];
}
