/** Security groups as a cloud reports them. Kept here because the planners read them and may not import a cloud. */
import type { Mark } from "./instances.ts";

/** Written on a group by the call that creates it. */
export interface GroupMark {
  readonly version: 1;
  readonly controller: string;
  readonly model: string;
  /** `baseline`, `global`, or `app-` and an application's name. */
  readonly purpose: string;
  /** Makes the group's name unique: see `groupName`. */
  readonly attempt: string;
}

export function groupName({ model, purpose, attempt }: GroupMark): string {
  return `grigri-${model.slice(-6)}-${purpose}-${attempt}`;
}

/** In canonical form, so that two rules which admit the same traffic are equal. */
export interface Rule {
  readonly direction: "ingress" | "egress";
  readonly family: 4 | 6;
  /** `any`, `tcp`, `udp`, `icmp` (in either family), or a number. */
  readonly protocol: string;
  /** Null means all. For ICMP they are the type and the code. */
  readonly ports: Readonly<{ from: number; to: number }> | null;
  /** `anywhere`, `members` (of the rule's own group), a CIDR as `parseCidr` gives it, or `group ID`. */
  readonly remote: string;
}

/** As in `ingress IPv4 tcp 80 from anywhere`. Equal for equal rules, and stored, so it must not change. */
export function describeRule({ direction, family, protocol, ports, remote }: Rule): string {
  const range = ports && (ports.from === ports.to ? ` ${ports.from}` : ` ${ports.from}-${ports.to}`);
  return `${direction} IPv${family} ${protocol}${range ?? ""} ${direction === "ingress" ? "from" : "to"} ${remote}`;
}

export interface FoundRule extends Rule {
  readonly id: string;
  /** It carries our mark, made for this very group. */
  readonly ours: boolean;
}

export interface Group {
  readonly id: string;
  readonly name: string;
  /** Null if it has none of ours. */
  readonly mark: GroupMark | null;
  /** All of them, twins included. */
  readonly rules: readonly FoundRule[];
}

/** An instance's interface, which groups are put on. */
export interface NetworkPort {
  readonly id: string;
  readonly mark: Mark;
  /** Ids. Null on a network that filters nothing, and takes no groups. */
  readonly groups: readonly string[] | null;
}

/** What a change to a firewall leaves in the cloud's own log. Empty if the cloud gave none, or nothing had to change. */
export interface Receipt {
  readonly requestId: string;
}
