import type { Capacity, CloudFacts, Instance, Mark } from "../base/instances.ts";
import type { PortRange, Publication } from "../base/port-range.ts";
import type { Constraints } from "../charm/constraints.ts";

export interface InstanceSpec {
  /** The instance takes `mark.name` as its name and host name. */
  readonly mark: Mark;
  readonly base: string;
  readonly constraints: Constraints;
  readonly zone?: string | undefined;
  /** Holds a secret. The agent expects this text in `/var/lib/juju/seed.json`, mode 0600. */
  readonly seed: string;
}

/** An instance that we believe to be ours. The cloud checks that belief before each change. */
export interface InstanceRef {
  readonly mark: Mark;
  /** Null if the cloud's id was never seen. */
  readonly id: string | null;
}

/** A model's share of a cloud, or with no model, all of a controller's. */
export interface Scope {
  readonly controller: string;
  readonly model?: string | undefined;
}

/**
 * Every call ends within a deadline of the cloud's own, and rejects with a GrigriError. `cloud-refused` means that
 * nothing happened, and `not-ours` that the mark or id on the thing itself did not match, so that it was left alone.
 * After any other error the outcome is unknown, and the caller must look before it acts again.
 */
export interface Cloud {
  /** How long after a create was sent, or failed, its instance may still turn up in a list. */
  readonly settleMs: number;

  describe(): Promise<CloudFacts>;
  /** Absent on clouds whose machines do not share one host. */
  capacity?(): Promise<Capacity>;

  /** Every instance that carries this controller's mark, copies included. Rejects rather than return a part. */
  list(controller: string): Promise<Instance[]>;
  /** Makes the instance, marked in the same call, and leaves it `down` or `running`. */
  create(spec: InstanceSpec): Promise<Instance>;
  /** Harmless if it is running. */
  start(instance: InstanceRef): Promise<void>;
  /** Harmless if it is not running. */
  stop(instance: InstanceRef): Promise<void>;
  /** Stops and deletes it. Harmless if it is gone. */
  remove(instance: InstanceRef): Promise<void>;
  /** Takes our mark off, and reads that back. From then on the instance is the user's. */
  release(instance: InstanceRef): Promise<void>;
  /** The end of the instance's console or boot log, to diagnose an agent that never arrived. */
  bootLog(instance: InstanceRef): Promise<string>;

  /**
   * Makes exactly these ports reachable from the client's host, keeping the `previous` addresses where it can.
   * Absent on clouds whose machines are reached at their own addresses.
   */
  publish?(
    instance: InstanceRef,
    ports: readonly PortRange[],
    previous: readonly Publication[],
  ): Promise<Publication[]>;

  /** Once a scope has no instances, removes what they shared (networks, profiles). Rejects if any is left. */
  removeShared(scope: Scope): Promise<void>;
}
