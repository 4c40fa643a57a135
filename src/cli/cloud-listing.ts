/** The clouds and credentials in a scope, in the shapes that Juju prints. */
import { clientClouds, secretAttributes } from "../admin/clouds.ts";
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { own } from "../base/records.ts";
import { type CloudCredentials, cloudEntry, knownAttributes } from "../charm/cloud-files.ts";
import { publicCloudSecrets } from "../charm/public-clouds.ts";
import { CloudFiles } from "../client/cloud-files.ts";
import type { Scope } from "./cloud-scope.ts";
import { toggle } from "./flags.ts";
import { warn } from "./terminal.ts";

export interface ListedCloud {
  readonly name: string;
  readonly definition: CloudDefinition;
  readonly source: "built-in" | "local" | "controller";
  readonly defaultRegion: string | undefined;
  readonly credentials: number;
}

/** The controller's come first. */
export function listClouds({ files, onClient, remote }: Scope): ListedCloud[] {
  const listed = (remote?.clouds ?? []).map(
    ({ name, definition, credentials }): ListedCloud => ({
      name,
      definition,
      source: "controller",
      defaultRegion: definition.regions[0]?.name,
      credentials: credentials.length,
    }),
  );
  if (!onClient) return listed;
  const store = new CloudFiles(files.folder);
  const [added, credentials] = [store.clouds(), store.credentials()];
  for (const [name, definition] of Object.entries(clientClouds(files))) {
    const { named = {}, defaultRegion = definition.regions[0]?.name } = own(credentials, name) ?? {};
    const source = own(added, name) ? "local" : "built-in";
    listed.push({ name, definition, source, defaultRegion, credentials: Object.keys(named).length });
  }
  return listed;
}

export function cloudDocument({ definition, source, defaultRegion, credentials }: ListedCloud): object {
  const regions = definition.regions.map(({ name, endpoint }) => [name, { endpoint: endpoint || undefined }]);
  return {
    defined: source,
    ...cloudEntry(definition),
    regions: Object.fromEntries(regions),
    "default-region": defaultRegion,
    "credential-count": credentials,
  };
}

export const showSecretsFlag = { "show-secrets": toggle("Include keys and tokens that this client holds") };

/** An attribute that we do not know may be a misspelt secret. */
function withoutSecrets(credential: Credential): Credential {
  const isPublic = (key: string): boolean =>
    knownAttributes.includes(key) && ![...secretAttributes, ...publicCloudSecrets].includes(key);
  return Object.fromEntries(Object.entries(credential).filter(([key]) => isPublic(key)));
}

export type CredentialsByCloud = readonly (readonly [cloud: string, CloudCredentials])[];

export function listCredentials(
  { files, onClient, remote }: Scope,
  showSecrets: boolean,
): { controller: CredentialsByCloud; client: CredentialsByCloud } {
  if (showSecrets && remote) warn("a controller never gives out secrets, so only this client's are shown");
  const controller = (remote?.clouds ?? [])
    .filter(({ credentials }) => credentials.length > 0)
    .map(({ name, credentials }) => {
      const named = Object.fromEntries(credentials.map((each) => [each.name, { "auth-type": each.authType }]));
      return [name, { defaultCredential: undefined, defaultRegion: undefined, named }] as const;
    });
  const client = Object.entries(onClient ? new CloudFiles(files.folder).credentials() : {}).map(([cloud, section]) => {
    const named = Object.entries(section.named).map(([name, value]) => [name, withoutSecrets(value)]);
    return [cloud, showSecrets ? section : { ...section, named: Object.fromEntries(named) }] as const;
  });
  return { controller, client };
}
