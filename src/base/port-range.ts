/** Both ends are included. ICMP has no ports, and uses 0 for both. */
export interface PortRange {
  readonly protocol: "tcp" | "udp" | "icmp";
  readonly from: number;
  readonly to: number;
}

/** A range that a unit opened. No endpoints means all of them. */
export interface OpenedPorts extends PortRange {
  readonly endpoints: readonly string[];
}

/** Where a machine's port can be reached from the client's host. */
export interface Publication {
  readonly protocol: "tcp" | "udp";
  readonly port: number;
  /** `host:port`. */
  readonly address: string;
}

export function formatPortRange({ protocol, from, to }: PortRange): string {
  return protocol === "icmp" ? "icmp" : `${from === to ? from : `${from}-${to}`}/${protocol}`;
}

export function overlaps(a: PortRange, b: PortRange): boolean {
  return a.protocol === b.protocol && a.from <= b.to && b.from <= a.to;
}
