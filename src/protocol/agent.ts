/** What an agent and its controller say to each other over one channel. */

import * as z from "zod";
import { sshFactLimits } from "../base/authorized-keys.ts";
import type { ErrorJson } from "../base/errors.ts";
import type { Hook } from "../base/hooks.ts";
import { logLevels, longestLogMessage } from "../base/log.ts";
import type { OpenedPorts } from "../base/port-range.ts";
import type { Strings } from "../base/records.ts";
import type { Values } from "../base/tasks.ts";
import type { StorageContext } from "../base/volumes.ts";
import type { ConfigValue } from "../charm/definition.ts";
import { listOf, mapOf } from "./collections.ts";
import type { MachineSettings } from "./machine-settings.ts";
import { type ResourceAgentResults, resourceAgentCalls } from "./resources.ts";
import { type SecretAgentResults, secretAgentCalls, secretWrites } from "./secrets.ts";

const name = z.string().max(256);
const strings = mapOf(z.string(), z.string());
const port = z.int().min(0).max(65_535);
const openedPorts = z.object({
  protocol: z.enum(["tcp", "udp", "icmp"]),
  from: port,
  to: port,
  endpoints: z.array(name),
});
const run = z.int();
/** The end of the year 9999. Whoever reads a log writes its times out as dates. */
const latestTime = 253_402_300_799_999;

const machineFacts = z.object({
  /** Changes when the machine boots, and only then. */
  boot: name,
  hostname: name,
  base: name.optional(),
  cores: z.int(),
  /** MiB. */
  memory: z.int(),
  /** The first holds the machine's preferred address. */
  interfaces: z
    .array(z.object({ name, mac: name, address: name, cidr: name }))
    .min(1)
    .max(256),
  ssh: z
    .object({
      user: z.string().regex(/^\w[\w.-]{0,31}$/),
      hostKeys: z.array(z.string().max(sshFactLimits.keyLength)).max(sshFactLimits.hostKeys),
    })
    .optional(),
  authorities: z.array(name).max(16).optional(),
  agent: z
    .object({
      version: name,
      sha256: name,
      failure: z.object({ sha256: name, reason: z.string().max(1000) }).optional(),
    })
    .optional(),
});

/** What a hook asked for through the buffered tools. In string maps, an empty value deletes. */
const hookWrites = z.object({
  relations: z.array(z.object({ relation: z.int(), bag: z.enum(["unit", "application"]), patch: strings })),
  state: strings,
  /** All of the unit's ports, if the hook changed any. */
  ports: listOf(openedPorts, 1024).optional(),
  /** From `storage-add`: how many more instances of each store. */
  storage: mapOf(name, z.int().min(1).max(1024)).optional(),
  secrets: secretWrites.optional(),
});

const outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("completed"), writes: hookWrites, reboot: z.boolean().optional() }),
  /** `juju-reboot --now` killed the hook, which is to run again after the boot. */
  z.object({ kind: z.literal("rebooting") }),
  /** `detail` is the exit status and the last lines of output, or why the hook could not start. */
  z.object({ kind: z.literal("failed"), detail: z.string().max(longestLogMessage) }),
  /** The agent died, or was told to stop the run, while the hook ran. */
  z.object({ kind: z.literal("interrupted") }),
]);

const taskOutcome = z.object({
  status: z.enum(["completed", "failed", "aborted"]),
  message: z.string().max(longestLogMessage),
  results: mapOf(z.string(), z.unknown()),
  /** If it ran for a unit, and exited with 0. */
  writes: hookWrites.optional(),
  reboot: z.boolean().optional(),
});

/** Every call may be repeated after a lost connection. Those that name a run fail once it is over. */
export const agentCalls = {
  ...secretAgentCalls,
  ...resourceAgentCalls,
  /** The first call on a channel. The token is sent until one hello has succeeded. */
  hello: z.object({
    protocol: z.int(),
    /** The newest that this agent has seen, or 0. */
    epoch: z.int(),
    model: name,
    machine: name,
    attempt: name,
    credential: z.string().min(32).max(256),
    token: name.optional(),
    facts: machineFacts,
  }),
  /** Succeeds for a run that is already over. */
  finish: z.object({ run, outcome }),
  /** Likewise. */
  "finish-task": z.object({ run, outcome: taskOutcome }),
  "action-log": z.object({ run, line: z.int().min(0), message: z.string() }),
  /** Queues a command for `juju-exec`, once for each ticket. With no unit, it is the machine's. */
  exec: z.object({
    ticket: name,
    unit: name.nullable(),
    command: z.string(),
    relation: z
      .object({ id: z.int(), remoteUnit: name.optional(), remoteApplication: name.optional(), force: z.boolean() })
      .optional(),
  }),
  log: z.object({
    /** Names the agent's process, and counts its earlier entries, so that a repeat or a gap shows. */
    position: z.object({ stream: name, first: z.int().min(0) }).optional(),
    entries: z
      .array(
        z.object({
          time: z.number().transform((time) => Math.min(Math.max(time, 0), latestTime)),
          entity: name,
          level: z.enum(logLevels),
          module: name,
          message: z.string().max(longestLogMessage),
        }),
      )
      .max(1000),
  }),
  /** `owner` is a unit or an application. Rejects with `unauthorized` or `not-found`. */
  "read-bag": z.object({ run, relation: z.int(), owner: name }),
  "read-state": z.object({ run }),
  "is-leader": z.object({ run }),
  /** This call and the next two reject with `unauthorized` where only the leader may make them. */
  "leader-set": z.object({ run, patch: strings }),
  "status-set": z.object({
    run,
    application: z.boolean(),
    status: z.enum(["active", "blocked", "waiting", "maintenance"]),
    message: z.string(),
  }),
  "status-get": z.object({ run, application: z.boolean() }),
  "version-set": z.object({ run, version: z.string() }),
  "goal-state": z.object({ run }),
  /** Rejects with `unauthorized` unless the application is trusted. */
  "credential-get": z.object({ run }),
};

export type AgentCall = keyof typeof agentCalls;
export type AgentParams<C extends AgentCall> = z.infer<(typeof agentCalls)[C]>;
export type MachineFacts = z.infer<typeof machineFacts>;
export type HookWrites = z.infer<typeof hookWrites>;
export type Outcome = z.infer<typeof outcome>;
export type TaskOutcome = z.infer<typeof taskOutcome>;

export interface WorkloadStatus {
  readonly status: string;
  readonly message: string;
}

export type Goals = Readonly<Record<string, { readonly status: string; readonly since: string }>>;

export interface AgentResults extends SecretAgentResults, ResourceAgentResults {
  hello: { readonly epoch: number };
  finish: null;
  /** Why its writes were refused, if they were. */
  "finish-task": string | null;
  "action-log": null;
  exec: null;
  log: null;
  "read-bag": Strings;
  "read-state": Strings;
  "is-leader": boolean;
  "leader-set": null;
  "status-set": null;
  /** `units` is filled only for the application. */
  "status-get": WorkloadStatus & { readonly units: Readonly<Record<string, WorkloadStatus>> };
  "version-set": null;
  /** Exactly what the tool prints. */
  "goal-state": { readonly units: Goals; readonly relations: Readonly<Record<string, Goals>> };
  /** Exactly what the tool prints. */
  "credential-get": Readonly<Record<string, unknown>>;
}

export interface RelationContext {
  readonly id: number;
  readonly endpoint: string;
  readonly peer: boolean;
  readonly remoteApplication: string;
  /** The remote units that the charm has been told of, as of this hook. */
  readonly units: readonly string[];
  /** True during its own `broken` hook, when `relation-ids` leaves it out. */
  readonly broken: boolean;
}

/** One hook to run, with all that the tools can answer without asking the controller. */
export interface HookRun {
  /** Rises within a model, and is never reused. */
  readonly id: number;
  readonly unit: string;
  readonly hook: Hook;
  /** The SHA-256 of the charm's archive. */
  readonly charm: string;
  /** For a subordinate. */
  readonly principal?: string | undefined;
  readonly modelName: string;
  readonly zone: string;
  readonly apiAddresses: readonly string[];
  /** Further variables for the hook, from the model's settings. */
  readonly environment: Strings;
  /** Every option, with null for those that are unset. */
  readonly config: Readonly<Record<string, ConfigValue | null>>;
  readonly leaderSettings: Strings;
  readonly relations: readonly RelationContext[];
  /** The charm's endpoints and extra bindings. */
  readonly bindings: readonly string[];
  readonly interfaces: MachineFacts["interfaces"];
  /** For each binding whose space leaves it only some of the interfaces. */
  readonly bound?: Readonly<Record<string, Readonly<MachineFacts["interfaces"]>>>;
  /** What `unit-get public-address` prints, if the machine has one apart from its interfaces. */
  readonly publicAddress?: string;
  /** The unit's storage. The agent makes each usable before the hook starts, and otherwise fails the hook. */
  readonly storage?: readonly StorageContext[];
  /** Ids in `storage` to let go of once the hook has succeeded, and before that is reported. */
  readonly release?: readonly string[];
  readonly ports: readonly OpenedPorts[];
  /** Opened by the machine's other units. */
  readonly takenPorts: readonly (OpenedPorts & { readonly unit: string })[];
}

/** An action or a command to run, at most once. */
export interface TaskRun {
  /** Of the run, from the same sequence as a hook's. */
  readonly id: number;
  /** The id that users and charms see. */
  readonly task: number;
  readonly action: string;
  readonly params: Values;
  /** It holds the machine lock. */
  readonly locks: boolean;
  /** It is to be killed, and then reported. */
  readonly aborting: boolean;
  /** Of the `juju-exec` that asked for it. */
  readonly ticket?: string | undefined;
  /** Null for a command on the machine itself. */
  readonly context: HookRun | null;
}

/**
 * All that a machine should be doing, sent after hello and after each change. The agent removes the files of units
 * that are not listed, and kills a run that is no longer the one named. At most one run: this is the machine lock.
 */
export interface Assignment {
  readonly units: readonly string[];
  /** Ids. The agent lets go of any other storage that it has set up. */
  readonly storage?: readonly string[];
  /** The controller has gone back in time, so what it does not list must not be deleted. */
  readonly keepsAll?: true;
  /** Where the members of the controller are, if it can have several. */
  readonly controllers?: readonly string[];
  /** A controller with many agents has each wait for a random part of this before it dials again. */
  readonly redialMs?: number;
  /** Applied before the run. */
  readonly settings?: MachineSettings;
  readonly run: HookRun | null;
  /** No unit has more than one thing to do. A task that is no longer listed is killed. */
  readonly tasks?: readonly TaskRun[];
  /** The machine is to reboot, if this is still the id of its boot. */
  readonly reboot?: string | undefined;
}

/**
 * What a controller can ask of an agent. `lxd` is work for the machine's own LXD. `uninstall` takes grigri off the
 * machine: the agent answers once that is done, and ends when it is dismissed. `upgrade` names a program by its
 * SHA-256, which the agent fetches and restarts into. Every later release must be able to send that one to this.
 * `clock` gives the machine's wall time. `controller` makes the machine a member of its controller. `trust` gives it the authorities to trust from now on, in PEM.
 */
export type Errand = "upgrade" | "lxd" | "uninstall" | "clock" | "controller" | "trust";

/** An errand is sent once, and dies with its channel. */
export type ErrandReply = { readonly reply: number } & ({ readonly result: unknown } | { readonly error: ErrorJson });

export interface AgentRequest {
  readonly id: number;
  readonly call: AgentCall;
  readonly params: unknown;
}

export type ControllerMessage =
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly error: ErrorJson }
  | { readonly assignment: Assignment }
  /** An added host has been dropped from the model, and that is on disk. */
  | { readonly dismissed: true }
  | { readonly errand: Errand; readonly serial: number; readonly request: unknown };

/** The file that tells a new machine who it is. */
export interface AgentSeed {
  readonly version: 1;
  readonly controller: string;
  readonly model: string;
  readonly machine: string;
  readonly attempt: string;
  readonly token: string;
  readonly base: string;
  readonly caCert: string;
  /** `host:port`, or `unix:PATH` with a path relative to the folder that holds the seed. */
  readonly addresses: readonly string[];
}
