import type { CloudDefinition, Credential, Place } from "../base/cloud-definition.ts";
import type { Cloud, Trace } from "./cloud.ts";

/** What the registry knows of one type of cloud. */
export interface CloudType {
  open(place: Place, trace?: Trace): Cloud;
  checkDefinition(name: string, definition: CloudDefinition): void;
  needsCredential(endpoint: string): boolean;
  checkCredential(credential: Credential): void;
  finalizeCredential?(definition: CloudDefinition, credential: Credential): Promise<Credential>;
  /** The attributes of its credentials that are shown only on request. */
  readonly secrets?: readonly string[];
}
