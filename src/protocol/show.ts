/** The details of units and applications, and the history of statuses, in Juju 3.6's shapes. */
import * as z from "zod";
import type { Strings } from "../base/records.ts";
import type { Constraints } from "../charm/constraints.ts";
import { flag, howMany, model, names, text } from "./fields.ts";
import { historyTypes } from "./history-types.ts";
import type { ExposedEndpoints } from "./status.ts";

export const showCalls = {
  "show-unit": z.object({
    model,
    units: names,
    endpoint: text.optional(),
    relatedUnit: text.optional(),
    /** Leave out the units' data. */
    applicationOnly: flag,
  }),
  "show-application": z.object({ model, applications: names }),
  "show-status-log": z.object({
    model,
    /** Absent for the model itself. */
    entity: text.optional(),
    /** By default, whatever the entity's name says it is. */
    type: z.enum(historyTypes).optional(),
    last: howMany.optional(),
    /** Wall time. */
    from: z.number().optional(),
  }),
};

export interface UnitInRelation {
  readonly "in-scope": boolean;
  readonly data: Strings;
}

export interface RelationInfo {
  readonly "relation-id": number;
  readonly endpoint: string;
  readonly "related-endpoint": string;
  /** Of the application at the other end. */
  readonly "application-data": Strings;
  readonly "local-unit"?: UnitInRelation;
  readonly "related-units"?: Readonly<Record<string, UnitInRelation>>;
}

export interface UnitInfo {
  readonly "workload-version"?: string;
  readonly machine: string;
  readonly "opened-ports": readonly string[];
  readonly "public-address"?: string;
  readonly charm: string;
  readonly leader: boolean;
  readonly life: string;
  readonly "relation-info"?: readonly RelationInfo[];
}

export interface ApplicationDetails {
  readonly charm: string;
  readonly base: string;
  readonly channel?: string;
  readonly constraints: Constraints;
  readonly principal: boolean;
  readonly exposed: boolean;
  readonly "exposed-endpoints"?: ExposedEndpoints;
  readonly remote: false;
  readonly life: string;
  readonly "endpoint-bindings": Strings;
}

export interface PastStatus {
  readonly status: string;
  readonly message?: string;
  /** Wall time. */
  readonly since: number;
  readonly type: string;
}

export interface ShowResults {
  "show-unit": Readonly<Record<string, UnitInfo>>;
  "show-application": Readonly<Record<string, ApplicationDetails>>;
  /** Oldest first. */
  "show-status-log": readonly PastStatus[];
}
