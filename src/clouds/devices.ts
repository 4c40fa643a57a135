import type { Mark } from "../base/instances.ts";
import type { InstanceRef } from "./cloud.ts";

/** A container's place on one of its host's networks. */
export interface Link {
  /** The host's bridge. */
  readonly bridge: string;
  readonly mac: string;
  /** With its prefix length. */
  readonly address: string;
  readonly gateway: string | null;
  readonly nameservers: readonly string[];
}

/** A cloud's records of the containers on its machines. They go with their host. Calls end and fail as a Cloud's do. */
export interface Devices {
  /** The marks of those on this host that are ours. */
  list(host: InstanceRef): Promise<Mark[]>;
  /**
   * Gives it a link in each of the spaces, or with none, on the host's boot network. The first link has the default
   * route. Marked in the call that makes it, and harmless if repeated.
   */
  register(host: InstanceRef, mark: Mark, spaces: readonly string[]): Promise<Link[]>;
  /** Harmless if it is gone. */
  remove(host: InstanceRef, mark: Mark): Promise<void>;
}
