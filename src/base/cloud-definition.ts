/** A cloud and a credential as Juju's `clouds.yaml` and `credentials.yaml` describe them. */
import type { Strings } from "./records.ts";

export interface CloudDefinition {
  readonly type: string;
  readonly description?: string | undefined;
  readonly authTypes: readonly string[];
  /** Empty for a cloud that is found on this host. */
  readonly endpoint: string;
  /** The first is the default. An empty endpoint means the cloud's. */
  readonly regions: readonly { readonly name: string; readonly endpoint: string }[];
  /** Settings for each model on it. */
  readonly config: Strings;
  readonly caCertificates: readonly string[];
}

/** `auth-type`, and the attributes that go with it. */
export type Credential = Strings;

/** One server, region and project, and the way in. */
export interface Place {
  readonly name: string;
  readonly type: string;
  /** Once the place has been described, `identity` pins it: see CloudFacts. */
  readonly settings: Strings;
  readonly credential: Credential | null;
}
