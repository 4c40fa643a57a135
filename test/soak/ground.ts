/** What the soak needs of the cloud that it runs on. It asks the cloud and the kernel, never the controller. */
import type { Mark } from "../../src/base/instances.ts";
import type { HostProcess } from "../e2e/harness/census.ts";
import type { Sandbox } from "../e2e/harness/sandbox.ts";
import type { Chance } from "../sim/scheduler.ts";

/** Resolves to false if there was nothing to hit. */
export type Fault = () => Promise<boolean>;
/** By name, each with how often it is chosen. */
export type Weighted<T> = Record<string, readonly [weight: number, choice: T]>;

export interface Instance {
  readonly name: string;
  readonly mark: Mark;
}

export interface Ground {
  readonly sandbox: Sandbox;
  /** The arguments of `bootstrap`. */
  readonly cloud: readonly string[];
  readonly mostMachines: number;
  readonly storagePools: readonly string[];
  readonly faults: Weighted<Fault>;
  /** Every process that the controller and its machines have. */
  processes(): HostProcess[];
  /** Those with a mark, but for the look-alikes. */
  instances(): Promise<Instance[]>;
  /** Plays a user who copies an instance, mark and all. */
  addLookAlike(original: Instance): Promise<void>;
  /** A line for each thing of that user's that has changed. */
  meddlings(): Promise<string[]>;
  /** What the daemon and the agents have printed. */
  output(): Promise<string>;
  /** Removes that user's things, and gives a line for each that is left. */
  leftovers(): Promise<string[]>;
}

export function pickWeighted<T>(chance: Chance, choices: Weighted<T>): [name: string, choice: T] {
  const tickets = Object.entries(choices).flatMap(([name, [weight, choice]]) => Array(weight).fill([name, choice]));
  return chance.pick(tickets);
}
