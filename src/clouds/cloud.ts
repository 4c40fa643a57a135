import type { Check } from "../base/checks.ts";
import type { Capacity, CloudFacts, Instance, Mark, Profiles } from "../base/instances.ts";
import type { PortRange, Publication } from "../base/port-range.ts";
import type { Strings } from "../base/records.ts";
import type { Constraints } from "../charm/constraints.ts";
import type { Devices } from "./devices.ts";
import type { Firewall } from "./firewall.ts";
import type { Volumes } from "./volumes.ts";

export interface InstanceSpec {
  /** The instance takes `mark.name` as its name and host name. */
  readonly mark: Mark;
  readonly base: string;
  readonly constraints: Constraints;
  readonly zone?: string | undefined;
  /** On a cloud whose machines are `named`: a host name, or `system-id=ID`. */
  readonly placement?: string | undefined;
  /** Ids of instances that have failed. A cloud that lends its machines takes one of them only if it has no other. */
  readonly avoid?: readonly string[] | undefined;
  /** The model's settings, for those that only some clouds read: `network`, `external-network`, `resource-tags`. */
  readonly settings?: Strings | undefined;
  /** The ids of its security groups. Without any, it gets whatever the cloud gives by default. */
  readonly groups?: readonly string[] | undefined;
  /** For a cloud that `takesProfiles`. */
  readonly profiles?: Profiles | undefined;
  /** Holds a secret. The agent expects this text in `/var/lib/juju/seed.json`, mode 0600. */
  readonly seed: string;
  /**
   * For clouds that boot an image: a shell script that writes the seed, fetches the agent and starts it. It holds the
   * same secret. Run it as root at every boot, since a power cut can interrupt the first; it returns at once.
   */
  readonly script: string;
}

export type Wanted = Pick<InstanceSpec, "base" | "constraints" | "settings" | "placement">;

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

  /** Runs side by side, and has no side effects. Never rejects: a fault is a finding. */
  checks?(spec: Wanted): Promise<Check[]>;

  /** Every instance that carries this controller's mark, copies included. Rejects rather than return a part. */
  list(controller: string): Promise<Instance[]>;
  /** Makes the instance and its parts, each marked in the call that makes it, and leaves it `down` or `running`. */
  create(spec: InstanceSpec): Promise<Instance>;
  /** Harmless if it is running. */
  start(instance: InstanceRef): Promise<void>;
  /** Harmless if it is not running. Rejects as `unsupported` if only a person can switch it off. */
  stop(instance: InstanceRef): Promise<void>;
  /** Stops and deletes it, with its parts, but not the volumes attached to it. Harmless if it is gone. */
  remove(instance: InstanceRef): Promise<void>;
  /** Takes our mark off, and reads that back. From then on the instance is the user's. */
  release(instance: InstanceRef): Promise<void>;
  /** The end of the instance's console or boot log, to diagnose an agent that never arrived. */
  bootLog(instance: InstanceRef): Promise<string>;
  /** All else that explains a failure and goes with the instance, as texts by their titles. None holds a secret. */
  evidence?(instance: InstanceRef): Promise<Strings>;

  /**
   * Makes exactly these ports reachable from the client's host, keeping the `previous` addresses where it can.
   * Absent on clouds whose machines are reached at their own addresses.
   */
  publish?(
    instance: InstanceRef,
    ports: readonly PortRange[],
    previous: readonly Publication[],
  ): Promise<Publication[]>;

  /**
   * Gives it exactly these profiles, or changes nothing. Resolves to the settings that take effect only when it next
   * starts. Present on a cloud that `takesProfiles`.
   */
  setProfiles?(instance: InstanceRef, profiles: Profiles): Promise<string[]>;

  /** A file on the instance, or undefined if it has none. Like all of these calls, it checks the mark first. */
  readFile?(instance: InstanceRef, path: string): Promise<string | undefined>;

  /** Present on clouds that can hold a controller, whose instance has the `controller` role in its mark. */
  readonly hosting?: {
    /**
     * The folder must exist. The file belongs to root. A cloud with no way into its instances leaves out this and
     * `exec`, and the client uses SSH, at the instance's `publicAddress` or its `addresses`.
     */
    writeFile?(instance: InstanceRef, path: string, content: Uint8Array, mode: number): Promise<void>;
    /** Runs a command as root. Its output is for diagnosis, and only the end is kept. */
    exec?(instance: InstanceRef, command: readonly string[]): Promise<{ code: number; output: string }>;
    /** Keeps a short text with the instance, readable while it is stopped. No place for secrets. */
    annotate(instance: InstanceRef, note: string): Promise<void>;
    /**
     * Makes the running instance's address permanent, gives it a way to this cloud's API, and has it start with its
     * host. Harmless if repeated. Returns the `host:port`s at which a client may reach `port` on it, its own address
     * first, and the settings with which the controller opens this same place from there.
     */
    settle(instance: InstanceRef, port: number): Promise<{ addresses: string[]; settings: Strings }>;
    /** Keeps a controller that has been replaced from starting with its host. Absent if stopping it does that. */
    unsettle?(instance: InstanceRef): Promise<void>;
  };

  /** Present on clouds that filter traffic. */
  readonly firewall?: Firewall;
  readonly volumes?: Volumes;
  /** Present on clouds that bridge containers. */
  readonly devices?: Devices;

  /** Once a scope has no instances, removes what they shared (networks, profiles). Rejects if any is left. */
  removeShared(scope: Scope): Promise<void>;
}

/** Told of each request to a cloud once it has ended, in one line that holds no secret. */
export type Trace = (line: string) => void;
