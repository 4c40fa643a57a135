/** What every planner takes and returns. A planner reads no clock and does no I/O. */

import type { FoundRule, Group, GroupMark, NetworkPort, Rule } from "../base/firewall.ts";
import type { Hook } from "../base/hooks.ts";
import type { Capacity, Instance, Mark } from "../base/instances.ts";
import type { PortRange } from "../base/port-range.ts";
import type { Shortage } from "../base/shortage.ts";
import type { Volume } from "../base/volumes.ts";
import type { AttemptRow, Delivery, ProvisioningStage, UnitRow } from "../model/entities.ts";
import type { ModelView } from "../model/world.ts";
import type { ProfileAction } from "./profile.ts";
import type { RefreshAction } from "./refresh.ts";
import type { SecretAction } from "./secret.ts";
import type { SubordinateAction } from "./subordinates.ts";
import type { TaskAction } from "./task.ts";

/**
 * An `instance`, a `volume` and a `group` are lines of the ledger. `ports` are those of the machine so named: on a cloud
 * with a firewall, its network port, and otherwise the ports that it publishes. `tasks`, too, are a machine's.
 */
export type Kind =
  | "model"
  | "application"
  | "unit"
  | "relation"
  | "machine"
  | "instance"
  | "ports"
  | "storage"
  | "volume"
  | "group"
  | "secret"
  | "tasks";

/** One thing in a model that has a planner. The model's own name here is empty. */
export type Key = Readonly<{ kind: Kind; name: string }>;

export type Due = Delivery & Readonly<{ because: string }>;

export type Stray = Instance & Readonly<{ mark: Mark }>;

export type Action =
  | { readonly do: "remove-model" | "remove-shared" | "abandon" }
  | { readonly do: "harvest"; readonly stray: Stray }
  | { readonly do: "elect"; readonly unit: string }
  | { readonly do: "remove-application" | "remove-relation" }
  | { readonly do: "run-hook" | "skip-hook"; readonly delivery: Delivery }
  | { readonly do: "enter-relation" | "leave-relation"; readonly relation: number }
  | { readonly do: "drop-failure" }
  | { readonly do: "remove-unit"; readonly skipped: readonly string[] }
  | { readonly do: "launch"; readonly zone: string | null }
  | { readonly do: "give-up-instance"; readonly fate: "remove" | "release" }
  | { readonly do: "remove-machine" }
  | { readonly do: "record-instance"; readonly id: string | null }
  | {
      readonly do: "record-address";
      readonly seen: Pick<AttemptRow, "publicAddress" | "addresses" | "displayName" | "zone">;
    }
  | { readonly do: "restart" | "restarted" | "start" | "stop" | "delete" | "release" | "disown" | "forget" }
  | { readonly do: "uninstall" }
  | { readonly do: "forget-host"; readonly cleared: boolean }
  /** With `examine`, the instance is there, and its evidence is kept first. */
  | Readonly<{ do: "fail"; stage: ProvisioningStage; count: number; hold: boolean; examine: boolean }>
  | { readonly do: "publish"; readonly ports: readonly PortRange[]; readonly signature: string }
  | SecretAction
  | TaskAction
  | SubordinateAction
  | RefreshAction
  | ProfileAction
  | StorageAction
  | FirewallAction;

type StorageAction =
  | { readonly do: "create-volume" | "detach-storage" | "remove-storage" | "attach" | "detach" | "fail-volume" }
  | { readonly do: "give-up-volume"; readonly fate: "remove" | "release" }
  | { readonly do: "harvest-volume"; readonly volume: Volume; readonly fate: "remove" | "release" }
  | { readonly do: "record-volume"; readonly id: string }
  | { readonly do: "record-attachment"; readonly instance: string | null; readonly serial: string | null };

type Loss = Readonly<{ loss: string; missing: readonly string[]; lastSeen: number }>;

type FirewallAction =
  | { readonly do: "create-group" | "delete-group" | "forget-group" | "close-repairs" }
  | { readonly do: "adopt-group"; readonly group: Group & { readonly mark: GroupMark } }
  | { readonly do: "retire-group"; readonly group: Group & { readonly mark: GroupMark } }
  | { readonly do: "add-rules"; readonly rules: readonly Rule[] }
  | { readonly do: "remove-rules"; readonly rules: readonly FoundRule[] }
  | {
      readonly do: "note-rules";
      readonly rules: Readonly<Record<string, readonly string[]>>;
      readonly complete: boolean;
    }
  | (Loss & { readonly do: "record-loss"; readonly whole: boolean })
  | (Loss & { readonly do: "record-port-loss"; readonly groups: readonly string[] })
  | { readonly do: "note-port-groups"; readonly groups: readonly string[] }
  | Readonly<{
      do: "change-port";
      port: NetworkPort;
      add: readonly string[];
      remove: readonly string[];
      change: string;
    }>;

/** A read of the cloud's instances, its volumes or the model's firewall; or the first of those, or a slot being freed. */
export type Watch = "cloud" | "volumes" | "firewall" | "slot";

export type Wait = Readonly<{
  is: "wait";
  reason: string;
  /** What it is waiting for, whose own planner gives the next reason in the chain. */
  on?: Key | undefined;
  /** When to look again, on the steady clock. */
  until?: number | undefined;
  /** Look again after each of these. */
  watch?: Watch | undefined;
  /** It is not merely slow: a hook has failed, or only a person can move it on, or the cloud keeps refusing. */
  trouble?: "hook" | "stuck" | undefined;
  /** What a user can do about it. */
  next?: string | undefined;
}>;

export type Step =
  | Readonly<{ is: "action"; action: Action; reason: string }>
  | Wait
  | Readonly<{ is: "rest"; until?: number | undefined }>;

export const rest: Step = { is: "rest" };

export function act(action: Action, reason: string): Step {
  return { is: "action", action, reason };
}

export function wait(reason: string, more: Omit<Wait, "is" | "reason"> = {}): Wait {
  return { is: "wait", reason, ...more };
}

/** What this process has asked of a cloud for one key. A restart forgets it, which only means looking again. */
export type Calls = Readonly<{
  running?: Readonly<{ what: string; startedAt: number }> | undefined;
  /** The latest call, if it failed. `count` is of failures in a row. */
  failed?:
    | Readonly<{ what: Action["do"]; cause: string; hint?: string | undefined; count: number; retryAt: number }>
    | undefined;
  /** What the latest call that succeeded has achieved or found. `count` is of that same call in quick succession. */
  done?: Readonly<{ what: Action["do"]; result: string; count: number; endedAt: number }> | undefined;
  /** How many calls like `done` have succeeded in a row, however far apart. */
  streak?: number | undefined;
}>;

export type FoundInstances = Readonly<{
  instances: ReadonlyMap<string, Instance>;
  /** When each was last seen `busy`, on the steady clock. */
  lastBusy?: ReadonlyMap<string, number>;
}>;
/** By name, which a cloud may let several have. */
export type FoundVolumes = Readonly<{ volumes: ReadonlyMap<string, readonly Volume[]> }>;
export type FoundFirewall = Readonly<{
  /** By id. Null if it was asked for, and is gone. */
  groups: ReadonlyMap<string, Group | null>;
  /** Whether all of the controller's groups were listed, beyond those that were asked for. */
  surveyed: boolean;
  /** By the name of their instance. */
  ports: ReadonlyMap<string, NetworkPort>;
  /** When each group, rule and `<port> <group>` was last there, by id. These two are wall time. */
  lastSeen: ReadonlyMap<string, number>;
  wall: number;
}>;

/** The newest complete read of a cloud, if it began after a key's latest call had ended. */
export type Listing<Found = FoundInstances> =
  | Readonly<{ known: false; of: Watch; error: string | undefined; hint?: string | undefined; failures: number }>
  | (Found &
      Readonly<{
        known: true;
        of: Watch;
        startedAt: number;
        /** How much longer a call whose outcome is unknown may still land. */
        unsettledMs: number;
      }>);
export type FirewallListing = Listing<FoundFirewall>;

export type Slot = Readonly<{ holder: string; takenAt: number }>;

/** Where a machine's instance runs: on the model's cloud, or in the LXD of another machine. */
export type Site = Readonly<{
  /** Whether the machines there share a host, and what that host has, once it is known. */
  host: Capacity | "unknown" | "not-shared";
  /** The boots and installs there, over all models. */
  slots: Iterable<Slot>;
}>;

/** Why a charm's next hook is put off, completing "it ...", and until when. */
export type Hold = Readonly<{ doing: string; until: number }>;

/** What planners may know of the charms that write in a loop. */
export interface Throttled {
  hold(model: ModelView, unit: UnitRow, hook: Hook): Hold | undefined;
  slowsTools(model: string, unit: string): boolean;
}

/** One model, with what has been observed of its cloud and its agents. */
export interface View {
  readonly model: ModelView;
  readonly now: number;
  /** For what falls due by the calendar. It can jump. */
  readonly wall: number;
  /** When this process began to serve. Time before that counts toward no deadline. */
  readonly servingSince: number;
  /** When this process last came out of a stall that may have cut its agents off. */
  readonly stalledAt?: number | undefined;
  /** How many machines all models have. */
  readonly crowd?: number | undefined;
  readonly shortage?: Shortage | undefined;
  readonly throttle?: Throttled;
  /** When the machine's agent was last connected, or null while it is. */
  awaySince(machine: string): number | null;
  calls(key: Key): Calls;
  /** For a container's key, the list is its host's. */
  listing(key: Key): Listing;
  volumes(key: Key): Listing<FoundVolumes>;
  firewall(key: Key): FirewallListing;
  siteOf(machine: string): Site;
  /** The first instance to fail is kept to look at. */
  readonly keepsBroken?: boolean | undefined;
  readonly publishes: boolean;
  /** The port of the controller's API, which its own model's firewall must leave open. */
  readonly apiPort: number;
}

/** When `ms` of serving time will have passed since the latest of these stamps. */
export function deadline(view: View, ms: number, ...stamps: number[]): number {
  // A stamp from the future was written before the wall clock was set back.
  return Math.max(view.servingSince, ...stamps.filter((stamp) => stamp <= view.now)) + ms;
}

export function instanceKey(attempt: Pick<AttemptRow, "name">): Key {
  return { kind: "instance", name: attempt.name };
}

export function keysOf(kind: Kind, names: readonly string[]): Key[] {
  return names.map((name) => ({ kind, name }));
}

/** The id of the machine that a key is about, or "". */
export function machineOfKey(model: ModelView, { kind, name }: Key): string {
  if (kind === "instance") return model.attempts.get(name)?.mark.machine ?? "";
  if (kind === "unit") return model.units.get(name)?.machine ?? "";
  return kind === "machine" ? name : "";
}
