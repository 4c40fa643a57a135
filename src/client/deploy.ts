import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { GrigriError, hasCode } from "../base/errors.ts";
import { readBundle } from "../host/bundle-source.ts";
import type { readCharm } from "../host/charm-source.ts";
import { packageFile } from "../host/installation.ts";
import type { CallParams } from "../protocol/operations.ts";
import type { Changed } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";

type Charm = Awaited<ReturnType<typeof readCharm>>;

export interface Deployment {
  readonly model: string;
  readonly force?: boolean;
  /** The charm, or those in a bundle that ask, may read the cloud's credential. */
  readonly trust?: boolean;
  /** Consent, given in advance, to run the charms on a cloud without isolation. The examples need none. */
  readonly allowUnisolated?: boolean;
  /** Asked if consent turns out to be needed. It returns to give it, and throws to refuse. */
  readonly askConsent?: (refusal: GrigriError) => Promise<void>;
}

/** The absolute path of a charm or bundle. As in Juju, a name that does not look like a path means one in the store. */
export function localSource(source: string): string {
  if (source.startsWith("~/")) return join(homedir(), source.slice(2));
  if (/^[./]/.test(source)) return resolve(source);
  if (existsSync(source)) {
    throw new GrigriError("invalid", `"${source}" is read as a name in the charm store, but also exists here`, {
      hint: `to deploy the local one, write ./${source}`,
    });
  }
  throw new GrigriError("unsupported", `cannot deploy "${source}": deploying from a charm store is not supported`, {
    hint: "give the path of a charm folder, a .charm file or a bundle, starting with ./ or /",
  });
}

export async function deployCharm(
  connection: Connection,
  charm: Charm,
  deployment: Deployment & Omit<CallParams<"deploy">, "charm">,
): Promise<Changed> {
  const { askConsent: _, ...params } = deployment;
  const result = await uploadAndApply(connection, [charm], deployment, (allowUnisolated) =>
    connection.call("deploy", { ...params, charm: charm.sha256, allowUnisolated }),
  );
  return withWarnings(result, charm.warnings);
}

/** Checks the whole bundle against the model's cloud before anything is uploaded, so that all errors come together. */
export async function deployBundle(
  connection: Connection,
  path: string,
  deployment: Deployment & { readonly overlays?: string[] },
): Promise<Changed> {
  const { model, force = false, trust = false, overlays = [] } = deployment;
  const { cloud, cloudFacts } = await connection.call("show-model", { model });
  const config = await connection.call("model-config", { model });
  const modelDefault = `${config["default-base"]?.value ?? ""}` || undefined;
  const target = { cloud, bases: cloudFacts.bases, architecture: cloudFacts.architecture, modelDefault, force };
  const { bundle, charms, warnings } = await readBundle(path, { overlays, target });
  const hashes = Object.fromEntries([...charms].map(([name, { sha256 }]) => [name, sha256]));
  const result = await uploadAndApply(connection, [...charms.values()], deployment, (allowUnisolated) =>
    connection.call("deploy-bundle", { model, force, trust, allowUnisolated, bundle, charms: hashes }),
  );
  return withWarnings(result, warnings);
}

/** Real paths are compared, so a link placed in `examples/` earns its target no trust. */
export function isExample(path: string): boolean {
  const examples = packageFile("examples");
  return existsSync(examples) && realpathSync(path).startsWith(realpathSync(examples) + sep);
}

async function uploadAndApply(
  connection: Connection,
  charms: readonly Charm[],
  { allowUnisolated, askConsent }: Deployment,
  apply: (allowUnisolated: boolean) => Promise<Changed>,
): Promise<Changed> {
  for (const { archive, sha256 } of charms) await connection.uploadCharm(archive, sha256);
  try {
    return await apply(allowUnisolated || charms.every(({ path }) => isExample(path)));
  } catch (error) {
    if (!askConsent || !hasCode(error, "consent-required")) throw error;
    await askConsent(error);
    return apply(true);
  }
}

function withWarnings({ changes, warnings }: Changed, earlier: readonly string[]): Changed {
  return { changes, warnings: [...new Set([...earlier, ...warnings])] };
}
