/** What the user asked of `bootstrap`, checked before anything is made. */
import { GrigriError } from "../base/errors.ts";
import { own, type Strings, without } from "../base/records.ts";
import type { ClientFiles } from "../client/files.ts";
import { parseModelConfig } from "../model/model-config.ts";
import { isControllerName } from "./local/folder.ts";
import type { Reporter } from "./reporter.ts";

export interface BootstrapSettings {
  readonly apiPort: number | null;
  /** Of the `controller` model. */
  readonly config: Strings;
}

export interface BootstrapRequest extends BootstrapSettings {
  readonly files: ClientFiles;
  readonly name: string;
  readonly reporter: Reporter;
}

export function checkControllerName(name: string): void {
  if (isControllerName(name)) return;
  throw new GrigriError("invalid", `${JSON.stringify(name.slice(0, 80))} is not a valid controller name`, {
    hint: "use up to 63 letters, digits, hyphens, dots and underscores, and start with a letter or a digit",
  });
}

export function parseBootstrapConfig(settings: Strings): BootstrapSettings & { warnings: readonly string[] } {
  const port = own(settings, "api-port");
  const config = without(settings, ["api-port"]);
  return { apiPort: port === undefined ? null : parsePort(port), config, warnings: parseModelConfig(config).warnings };
}

function parsePort(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new GrigriError("invalid", `api-port ${JSON.stringify(text.slice(0, 80))} is not a port`, {
    hint: "give a number from 1 to 65535, or leave api-port out to have a free port chosen",
  });
}
