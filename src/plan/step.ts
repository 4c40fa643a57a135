/** What every planner takes and returns. A planner reads no clock and does no I/O. */
import type { Capacity, Instance, Mark } from "../base/instances.ts";
import type { PortRange } from "../base/port-range.ts";
import type { AttemptRow, Delivery, ProvisioningStage } from "../model/entities.ts";
import type { ModelView } from "../model/world.ts";

/** An `instance` is a line of the ledger, and `ports` are those of the machine so named. */
export type Kind = "model" | "application" | "unit" | "relation" | "machine" | "instance" | "ports";

/** One thing in a model that has a planner. The model's own name here is empty. */
export type Key = Readonly<{ kind: Kind; name: string }>;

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
  | { readonly do: "restart" | "restarted" | "start" | "stop" | "delete" | "release" | "disown" | "forget" }
  | { readonly do: "read-boot-log" }
  | { readonly do: "fail"; readonly stage: ProvisioningStage; readonly count: number; readonly hold: boolean }
  | { readonly do: "publish"; readonly ports: readonly PortRange[]; readonly signature: string };

export type Wait = Readonly<{
  is: "wait";
  reason: string;
  /** What it is waiting for, whose own planner gives the next reason in the chain. */
  on?: Key | undefined;
  /** When to look again, on the steady clock. */
  until?: number | undefined;
  /** Look again after each read of the cloud, or also when a slot is freed. */
  watch?: "cloud" | "slot" | undefined;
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
}>;

/** The newest complete list of a cloud, if it began after a key's latest call had ended. */
export type Listing =
  | Readonly<{ known: false; error: string | undefined; failures: number }>
  | Readonly<{
      known: true;
      startedAt: number;
      instances: ReadonlyMap<string, Instance>;
      /** How much longer a call whose outcome is unknown may still land. */
      unsettledMs: number;
    }>;

export type Slot = Readonly<{ holder: string; takenAt: number }>;

/** One model, with what has been observed of its cloud and its agents. */
export interface View {
  readonly model: ModelView;
  readonly now: number;
  /** When this process began to serve. Time before that counts toward no deadline. */
  readonly servingSince: number;
  /** When the machine's agent was last connected, or null while it is. */
  awaySince(machine: string): number | null;
  calls(key: Key): Calls;
  listing(key: Key): Listing;
  /** Whether the cloud's machines share a host, and what that host has, once it is known. */
  readonly host: Capacity | "unknown" | "not-shared";
  /** The boots and installs on this model's cloud, over all models. */
  slots(): Iterable<Slot>;
  readonly publishes: boolean;
}

/** When `ms` of serving time will have passed since the latest of these stamps. */
export function deadline(view: View, ms: number, ...stamps: number[]): number {
  // A stamp from the future was written before the wall clock was set back.
  return Math.max(view.servingSince, ...stamps.filter((stamp) => stamp <= view.now)) + ms;
}

export function instanceKey(attempt: Pick<AttemptRow, "name">): Key {
  return { kind: "instance", name: attempt.name };
}
