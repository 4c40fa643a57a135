/** What a cloud tells the hypervisor, in terms that fit any cloud. */

export interface Guest {
  /** Unique, and fit for a file name. */
  readonly id: string;
  readonly hostname: string;
  readonly running: boolean;
  readonly userData: string;
  readonly port: Port;
  /** `eth1` and on. Each leads only to its own subnets, and is not filtered. */
  readonly otherPorts?: readonly Cable[];
  readonly disks: readonly Disk[];
}

export type Cable = Pick<Port, "mac" | "addresses" | "bridge">;

/** A guest's `eth0`, which has its default route. */
export interface Port {
  readonly mac: string;
  /** The name of a bridge over it, which then has the addresses. Only for a port that is not filtered. */
  readonly bridge?: string | undefined;
  /** Each with its prefix length. No two guests share one. */
  readonly addresses: readonly string[];
  /**
   * Set if its IPv4 address is private: only guests of the same `network` reach that, and all others know it by its
   * `floating` address, or with none, by the router's.
   */
  readonly nat?: { readonly network: string; readonly floating: string | null };
  /** Null if nothing is filtered. */
  readonly rules: readonly Rule[] | null;
}

/** Allows the connections that start in `direction`, and their replies. */
export interface Rule {
  readonly direction: "ingress" | "egress";
  readonly family: 4 | 6;
  /** A name or a number. Null for all. */
  readonly protocol: string | null;
  readonly ports: readonly [number, number] | null;
  /** Addresses or ranges. Null for anyone. */
  readonly peers: readonly string[] | null;
}

/** Appears as `/dev/disk/by-id/virtio-SERIAL`. */
export interface Disk {
  /** Its contents go by this, from guest to guest. */
  readonly serial: string;
  readonly bytes: number;
}

export const withoutPrefix = (address: string): string => address.replace(/\/.*/, "");
export const familyOf = (address: string): 4 | 6 => (address.includes(":") ? 6 : 4);
