/** The document that `status --format json` prints: Juju 3.6's, with keys of ours beside. Empty maps are left out. */
import type { StatusEntry } from "./status-entry.ts";
import type { StorageDocument } from "./storage.ts";

export type { StatusEntry };

export interface BaseStatus {
  readonly name: string;
  readonly channel: string;
}

export interface UnitStatus {
  readonly "workload-status": StatusEntry;
  readonly "juju-status": StatusEntry;
  readonly leader?: boolean;
  /** The charm that it still has, while its application has a newer one. */
  readonly "upgrading-from"?: string;
  /** Absent for a subordinate. */
  readonly machine?: string;
  readonly "open-ports"?: readonly string[];
  readonly "public-address"?: string;
  /** Ours: where each exposed port answers on the client's host, as in `{"80/tcp": "127.0.0.1:8080"}`. */
  readonly "published-ports"?: Readonly<Record<string, string>>;
  readonly subordinates?: Readonly<Record<string, UnitStatus>>;
}

export interface RelatedApplication {
  readonly "related-application": string;
  readonly interface: string;
  readonly scope: string;
}

export type ExposedEndpoints = Readonly<Record<string, { readonly "expose-to-cidrs": readonly string[] }>>;

export interface ApplicationStatus {
  readonly charm: string;
  readonly base: BaseStatus;
  readonly "charm-origin": "local" | "charmhub";
  readonly "charm-name": string;
  readonly "charm-rev": number;
  readonly "charm-channel"?: string;
  readonly exposed: boolean;
  /** Ours. Present when exposure is limited to some endpoints or networks. The key "" stands for every endpoint. */
  readonly "exposed-endpoints"?: ExposedEndpoints;
  readonly life?: string;
  readonly "application-status": StatusEntry;
  readonly relations?: Readonly<Record<string, readonly RelatedApplication[]>>;
  readonly "subordinate-to"?: readonly string[];
  /** Absent for a subordinate, whose units are under their principals. */
  readonly units?: Readonly<Record<string, UnitStatus>>;
  readonly version?: string;
  readonly "endpoint-bindings": Readonly<Record<string, string>>;
}

export interface MachineStatus {
  readonly "juju-status": StatusEntry;
  readonly "machine-status": StatusEntry;
  readonly hostname?: string;
  readonly "dns-name"?: string;
  readonly "ip-addresses"?: readonly string[];
  readonly "instance-id": string;
  readonly "display-name"?: string;
  readonly base: BaseStatus;
  readonly "network-interfaces"?: Readonly<
    Record<
      string,
      { readonly "ip-addresses": readonly string[]; readonly "mac-address": string; readonly "is-up": boolean }
    >
  >;
  readonly constraints?: string;
  /** As in `arch=amd64 cores=2 mem=2048M availability-zone=a`. */
  readonly hardware?: string;
  readonly containers?: Readonly<Record<string, MachineStatus>>;
}

export interface StatusDocument {
  readonly model: {
    readonly name: string;
    readonly type: "iaas";
    /** The name given at bootstrap. The CLI puts in the name that this client knows the controller by. */
    readonly controller: string;
    readonly cloud: string;
    readonly region?: string;
    readonly version: string;
    readonly "grigri-version": string;
    readonly "model-status": StatusEntry;
    readonly sla: "unsupported";
    /** Ours: the firewall's recent repairs, what holds it up, and what others have added to it. */
    readonly warnings?: readonly string[];
  };
  readonly machines: Readonly<Record<string, MachineStatus>>;
  readonly applications: Readonly<Record<string, ApplicationStatus>>;
  readonly storage?: StorageDocument;
  /** As in `12:36:37Z`. */
  readonly controller: { readonly timestamp: string };
}

/** A row of the table that `--relations` adds. Each end is `application:endpoint`. */
export interface RelationRow {
  readonly id: number;
  readonly provider: string;
  readonly requirer: string;
  readonly interface: string;
  readonly type: "regular" | "peer" | "subordinate";
  readonly message: string;
}

export interface StatusReport {
  readonly status: StatusDocument;
  readonly relations: readonly RelationRow[];
}
