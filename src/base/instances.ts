/** What a cloud reports. Kept here because the planners read it and may not import a cloud. */
import type { Strings } from "./records.ts";
import type { VolumeFacts } from "./volumes.ts";

/** Written on a resource by the call that creates it. */
export interface Mark {
  readonly version: 1;
  readonly controller: string;
  readonly model: string;
  readonly machine: string;
  readonly attempt: string;
  /** The name that it was made for. A user's copy inherits the mark, but has another name. */
  readonly name: string;
  /** Set on a controller's own instance, which a sweep stops first and removes last. */
  readonly role?: "controller";
}

export type InstanceState =
  /** The cloud is still working on it. */
  | "busy"
  /** Its creation was cut short, and it can never start. */
  | "half-made"
  /** The instance itself is gone or not yet made, but parts that were made for it are there: a port, an address. */
  | "parts"
  /** Whole, and meant to run, but down: never started, or the host went down and the cloud does not restart it. */
  | "down"
  | "running"
  /** It has run, and someone stopped it. */
  | "stopped"
  /** The cloud says that it has failed. Unlike one that is `unknown`, it is certainly there, and can be removed. */
  | "broken"
  | "unknown";

/** What a charm's `lxd-profile.yaml` asks of an LXD instance. */
export type Profile = Readonly<{ config: Strings; devices: Readonly<Record<string, Strings>> }>;
/** By application. */
export type Profiles = Readonly<Record<string, Profile>>;

export interface Instance {
  /** The cloud's own id. A copy, or a later instance of the same name, has another. Null while the cloud has none. */
  readonly id: string | null;
  readonly name: string;
  /** Null if it cannot be read, in which case the instance is listed because its name looks like ours. */
  readonly mark: Mark | null;
  readonly state: InstanceState;
  readonly addresses: readonly string[];
  /** An address outside its own network that leads to it. */
  readonly publicAddress?: string;
  /** The cloud's own words on why it is half-made. */
  readonly fault?: string;
  /** The likely cause and the fix of a fault, or of a stall while it is busy. */
  readonly advice?: string;
  /** What the cloud has logged of it since it was asked for, oldest first. Given only until it runs. */
  readonly events?: readonly string[];
  /** What the cloud's own users call it, where that is not ours to choose. */
  readonly displayName?: string;
  readonly zone?: string;
  /** What `annotate` last wrote. */
  readonly note?: string;
  /** Those that it was last given, if any. */
  readonly profiles?: Profiles;
}

/** Of a host that all of a cloud's machines share. Memory is in MiB. */
export interface Capacity {
  readonly cores: number;
  readonly memory: number;
  /** What is really available now, whoever uses the rest. */
  readonly freeMemory: number;
}

export interface Subnet {
  readonly id: string;
  readonly cidr: string;
  readonly vlan: number;
}

/** Subnets that can reach each other. Those that the cloud has in no space are in "alpha", as in Juju. */
export interface Space {
  readonly id: string;
  readonly name: string;
  readonly subnets: readonly Subnet[];
}

/** What a cloud can do. Read when a model is added to it, and stored. */
export interface CloudFacts {
  /** Names the very server, project or folder. A list from any other place proves nothing. */
  readonly identity: string;
  /** The only bases that its machines can have, or null if it has images of many. */
  readonly bases: readonly string[] | null;
  /** Of a machine whose constraints name none. */
  readonly architecture: string;
  /** All that it has, if that is more than the one. */
  readonly architectures?: readonly string[];
  /** Absent on a cloud with a single network. */
  readonly spaces?: readonly Space[];
  /** `named`: a machine can be asked for by its host name. `given`: it makes none, and has only those that users add. */
  readonly machines?: "named" | "given";
  /** Whether containers on its machines get addresses on their host's network. Otherwise they are behind NAT. */
  readonly bridgesContainers?: boolean;
  /** Whether its machines are LXD instances, to which charms' profiles apply. */
  readonly takesProfiles?: boolean;
  /** The constraint keys that it honours. */
  readonly constraints: readonly string[];
  readonly zones: readonly string[];
  /** False if a charm runs as the user, on the user's own files. */
  readonly isolated: boolean;
  /** The address at which its machines reach the host that they run on, if that is the host asking. */
  readonly hostAddress?: string;
  /** Present if it filters traffic. `defaultGroup` is the id of the group that `use-default-secgroup` adds. */
  readonly firewall?: { readonly defaultGroup: string | null };
  readonly volumes?: VolumeFacts;
}

/** What an agent reports about its machine. */
export interface MachineFacts {
  /** Changes when the machine boots, and only then. */
  readonly boot: string;
  readonly hostname: string;
  /** What it says that it runs. */
  readonly base?: string | undefined;
  readonly cores: number;
  /** MiB. */
  readonly memory: number;
  /** The first holds the machine's preferred address. */
  readonly interfaces: readonly Readonly<{ name: string; mac: string; address: string; cidr: string }>[];
  /** The account that gets the model's keys, and sshd's public keys. */
  readonly ssh?: Readonly<{ user: string; hostKeys: readonly string[] }> | undefined;
  readonly agent?: AgentRelease | undefined;
  /** The fingerprints of those that it trusts. */
  readonly authorities?: readonly string[] | undefined;
}

/** The program that an agent runs. */
export interface AgentRelease {
  readonly version: string;
  readonly sha256: string;
  /** The last program that it tried, if that did not come up. */
  readonly failure?: Readonly<{ sha256: string; reason: string }> | undefined;
}
