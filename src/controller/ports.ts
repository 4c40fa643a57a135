/** All that the controller's logic needs from the outside. The daemon supplies real ones, the simulator its own. */

import type { CloudDefinition, Credential, Place } from "../base/cloud-definition.ts";
import type { Rule } from "../base/firewall.ts";
import type { HostHealth } from "../base/health.ts";
import type { Mark } from "../base/instances.ts";
import type { Clock, Random } from "../base/ports.ts";
import type { CharmDefinition, Config } from "../charm/definition.ts";
import type { ListedEntry } from "../charm/refresh-rules.ts";
import type { Cloud, Trace } from "../clouds/cloud.ts";
import type { Journal } from "../engine/journal.ts";
import type { Wanted } from "../host/charmhub/resolve.ts";
import type { AgentSeed } from "../protocol/agent.ts";
import type { FetchedCharm, ResolvedCharm } from "../protocol/charmhub.ts";
import type { MoveState, TlsFiles } from "../protocol/database.ts";
import type { UpgradePlan, UpgradeState } from "../protocol/upgrade.ts";
import type { AuthorityPort } from "./authority/port.ts";
import type { Cluster } from "./cluster/port.ts";
import type { LogBook } from "./log-port.ts";

/** Charm archives, by their SHA-256. */
export interface CharmLibrary {
  /** Rejects with `not-found` if it was not uploaded. */
  definition(sha256: string): Promise<CharmDefinition>;
  entries(sha256: string): Promise<ListedEntry[]>;
}

/** The content of resources, by its SHA-256. */
export interface ResourceLibrary {
  /** Undefined if it was not uploaded. */
  sizeOf(sha256: string): number | undefined;
}

/** A model's charm store. */
export interface Charmhub {
  resolve(wanted: Wanted): Promise<ResolvedCharm>;
  /** Into the two libraries. `resources` and `onlyNamed` are as in `fetch-charm`. */
  fetch(wanted: Wanted, resources: Readonly<Record<string, number | null>>, onlyNamed: boolean): Promise<FetchedCharm>;
}

/** Encrypts what must not be readable in the database. */
export interface Vault {
  seal(text: string): string;
  open(sealed: string): string;
}

/** The controller's own release, and the way to another. */
export interface Upgrades {
  /** The SHA-256 of this release's agent. */
  readonly agent: string;
  state(): UpgradeState;
  /** Resolves once the release has loaded a copy of the database. Unless it is a dry run, this controller then stops. */
  begin(version: string, program: { controller: string; agent: string }, dryRun: boolean): Promise<UpgradePlan>;
}

/** The way from SQLite to PostgreSQL. */
export interface Mover {
  state(): MoveState;
  /** Does nothing if a move is under way, or the state is there already. `requireCalm` throws to call it off. */
  begin(url: string, tls: TlsFiles, requireCalm: () => void): Promise<void>;
}

export interface ControllerPorts {
  readonly clock: Clock;
  readonly random: Random;
  readonly journal: Journal;
  readonly charms: CharmLibrary;
  readonly resources: ResourceLibrary;
  readonly logs: LogBook;
  readonly vault: Vault;
  readonly upgrades?: Upgrades;
  readonly mover?: Mover;
  /** Present if the state is in a database that other controllers can share. */
  readonly cluster?: Cluster | undefined;
  readonly authority?: AuthorityPort;
  /** `config` is the model's, which may name the store. */
  openCharmhub?(config: Config): Promise<Charmhub>;
  openCloud(place: Place, trace?: Trace): Cloud;
  /** Where the API is reached, as `host:port`. Machines of other clouds are given those that are not loopback. */
  addresses(): readonly string[];
  /** Whether someone has connected, and has yet to be heard. */
  hasCallers?(): boolean;
  /**
   * Readies the agent's runtime for machines of this architecture, or rejects as `unsupported`. `config` is their
   * model's, which may name a mirror.
   */
  prepareRuntime(architecture: string, config?: Config): Promise<void>;
  /** The `script` of an InstanceSpec. It prepares the runtime first, if need be. */
  bootScript(seed: AgentSeed, architecture: string): Promise<string>;
  /**
   * Records every place in use, and the rules of the controller's own baseline group, where a client can read them
   * without the controller. Called before a place's first use.
   */
  notePlaces(places: readonly Omit<Place, "credential">[], baseline?: readonly Rule[]): Promise<void>;
  /** The entries of a backup, in order. Absent where the controller has no folder. */
  backup?(): AsyncIterable<Uint8Array>;
  /** The state of the host, for `doctor`. */
  inspect?(): HostHealth;
  /** A commit failed, so memory may be ahead of the disk. This controller has stopped; start another from the disk. */
  failed(error: unknown): void;
}

/** What bootstrap decides, and a controller needs to make its first rows. */
export interface ControllerSeed {
  readonly uuid: string;
  readonly name: string;
  readonly caCert: string;
  /** Where a hosted controller listens, if not at the default. */
  readonly apiPort?: number | null;
  /** The SHA-256, in hex, of the admin's password, which is long and random. */
  readonly adminPasswordSha256: string;
  readonly cloud: { readonly name: string; readonly type: string; readonly settings: Readonly<Record<string, string>> };
  /** Settings of the `controller` model, as text. */
  readonly config: Readonly<Record<string, string>>;
  /** Settings that each new model starts with, as text. */
  readonly modelDefaults?: Readonly<Record<string, string>>;
  /** For a controller that runs on an instance of its cloud. That instance becomes machine 0 of its model. */
  readonly hosted?: {
    readonly definition: CloudDefinition;
    readonly credential: { readonly name: string; readonly value: Credential } | null;
    readonly mark: Mark;
    readonly instanceId: string | null;
    readonly base: string;
    readonly constraints: string;
    /** Of the token with which the agent on that instance enrols. */
    readonly tokenSha256: string;
  };
}

export interface Caller {
  readonly user: string;
}
