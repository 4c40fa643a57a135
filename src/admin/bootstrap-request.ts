/** What the user asked of `bootstrap`, checked before anything is made. */

import type { Check } from "../base/checks.ts";
import { GrigriError } from "../base/errors.ts";
import { own, type Strings, without } from "../base/records.ts";
import { parseConstraints } from "../charm/constraints.ts";
import type { ClientFiles } from "../client/files.ts";
import { withKeysFromPath } from "../client/own-keys.ts";
import type { ControllerFolder, Manifest } from "../host/controller-folder.ts";
import { inertControllerKeys } from "../model/controller-config.ts";
import { parseModelConfig } from "../model/model-config.ts";
import { BootstrapLog } from "./bootstrap-log.ts";
import { databaseKey, readDatabaseUrl } from "./database.ts";
import { isControllerName } from "./folder.ts";
import { listenAddressKey, parseListenAddress } from "./listen-address.ts";
import type { Reporter } from "./reporter.ts";

export const timeoutKey = "bootstrap-timeout";

export interface BootstrapOptions {
  readonly files: ClientFiles;
  /** `cloud` or `cloud/region`. */
  readonly cloud: string;
  readonly name: string;
  readonly config: Strings;
  readonly reporter: Reporter;
  /** Its name. */
  readonly credential?: string | undefined;
  /** This, `constraints` and `placement` are of the controller's own machine. */
  readonly base?: string | undefined;
  readonly constraints?: string | undefined;
  /** A host name, or `zone=NAME`. */
  readonly placement?: string | undefined;
  /** Those of the `controller` model, which its machine has too unless `constraints` differ. */
  readonly modelConstraints?: string | undefined;
  readonly modelDefaults?: Strings | undefined;
  /** After a failure, leave all that was made. */
  readonly keepBroken?: boolean | undefined;
}

/** Its `config` is left with the settings of the `controller` model. */
export interface BootstrapRequest extends BootstrapOptions {
  readonly apiPort: number | null;
  readonly listenAddress: string;
  readonly databaseUrl: string | undefined;
  readonly reporter: BootstrapLog;
  /** How long to wait for the instance to come up, and then for SSH. Null if the user did not say. */
  readonly timeoutMs: number | null;
  readonly modelDefaults: Strings;
}

export type Planned = Pick<Manifest, "cloud" | "credential" | "plan"> & Partial<Pick<Manifest, "config">>;

export interface Preflight {
  readonly checks: readonly Check[];
  /** Absent if a check has failed. Fetches what the client lacks, and returns what the manifest must say. */
  readonly plan?: (folder: ControllerFolder) => Promise<Planned>;
}

/** The part of a bootstrap that depends on where the controller is to live. */
export interface Bootstrapper {
  /** Checks all that can be checked without making anything. */
  preflight(): Promise<Preflight>;
  /** The names of the options, besides the cloud and the settings, that an earlier bootstrap gave other values. */
  differences(earlier: Manifest): string[];
  /**
   * Ends with the controller running and in the client files. Each step is harmless when repeated. Before it rejects,
   * it gives the reporter the evidence.
   */
  bringUp(folder: ControllerFolder, manifest: Manifest): Promise<void>;
}

export function readRequest(options: BootstrapOptions): BootstrapRequest {
  const { files, name } = options;
  if (!isControllerName(name)) {
    throw new GrigriError("invalid", `${JSON.stringify(name.slice(0, 80))} is not a valid controller name`, {
      hint: "use up to 63 letters, digits, hyphens, dots and underscores, and start with a letter or a digit",
    });
  }
  const reporter = new BootstrapLog(options.reporter, files.folder, name);
  parseConstraints(options.modelConstraints ?? "");
  const port = own(options.config, "api-port");
  const apiPort = port === undefined ? null : parsePort(port);
  const listenAddress = parseListenAddress(own(options.config, listenAddressKey) ?? "", reporter);
  const database = own(options.config, databaseKey);
  const databaseUrl = database === undefined ? undefined : readDatabaseUrl(database, reporter);
  const timeout = own(options.config, timeoutKey);
  const timeoutMs = timeout === undefined ? null : parseSeconds(timeout) * 1000;
  const inert = Object.keys(options.config).filter((key) => inertControllerKeys.includes(key));
  for (const key of inert) reporter.warn(`${key} has no effect on a grigri controller`);
  const config = withKeysFromPath(
    without(options.config, ["api-port", databaseKey, listenAddressKey, timeoutKey, ...inert]),
  );
  const modelDefaults = withKeysFromPath(options.modelDefaults ?? {});
  const warnings = [config, modelDefaults].flatMap((settings) => parseModelConfig(settings).warnings);
  for (const warning of new Set(warnings)) reporter.warn(warning);
  return { ...options, reporter, config, modelDefaults, apiPort, listenAddress, databaseUrl, timeoutMs };
}

function parseSeconds(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new GrigriError("invalid", `${timeoutKey} ${JSON.stringify(text.slice(0, 80))} is not a number of seconds`, {
    hint: "give a number from 1 to 99999, with no unit",
  });
}

function parsePort(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new GrigriError("invalid", `api-port ${JSON.stringify(text.slice(0, 80))} is not a port`, {
    hint: "give a number from 1 to 65535, or leave api-port out to have a free port chosen",
  });
}
