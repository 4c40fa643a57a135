import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { GrigriError, hasCode } from "../base/errors.ts";
import { isApplicationName } from "../base/names.ts";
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

/** A shell leaves the `~` of `--flag=~/x` as it is. */
export function absolutePath(typed: string): string {
  return resolve(typed.replace(/^~(?=\/)/, homedir));
}

/** The absolute path of a charm or bundle. As in Juju, what does not look like a path is a name in the store. */
export function localPath(source: string): string | undefined {
  if (/^([./]|~\/)/.test(source)) return absolutePath(source);
  if (!existsSync(source)) return undefined;
  // The store can have no such name, so it is not offered.
  if (!isApplicationName(source))
    throw new GrigriError("invalid", `"${source}" is not read as a path, since it does not start with ./ or /`, {
      hint: `write ./${source}`,
    });
  throw new GrigriError("invalid", `"${source}" is read as a name in the charm store, but also exists here`, {
    hint: `write ./${source} for the local one, or ch:${source} for the store's`,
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

/** Real paths are compared, so a link placed in `examples/` earns its target no trust. */
function isExample(path: string): boolean {
  const examples = packageFile("examples");
  return existsSync(examples) && realpathSync(path).startsWith(realpathSync(examples) + sep);
}

export async function uploadAndApply(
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

export function withWarnings({ changes, warnings }: Changed, earlier: readonly string[]): Changed {
  return { changes, warnings: [...new Set([...earlier, ...warnings])] };
}
