/** What `add-cloud` and `update-cloud` share. */
import { checkDefinition, cloudKeys } from "../admin/clouds.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { suggest } from "../base/suggest.ts";
import { parseClouds } from "../charm/cloud-files.ts";
import { checkInherited } from "../model/model-config.ts";
import { text } from "./flags.ts";
import { readInput } from "./settings.ts";
import { warn } from "./terminal.ts";

export const cloudFileFlag = { file: text("FILE", "A file in the format of clouds.yaml; - is stdin", { short: "f" }) };

/** The named cloud, or the file's only one. Others may be of types that we lack. */
export async function readCloudFile(
  path: string,
  wanted: string | undefined,
): Promise<{ name: string; definition: CloudDefinition }> {
  const { text, file } = await readInput(path);
  const { clouds, warnings } = parseClouds(text, file, (name, definition) => {
    if (wanted !== undefined && name !== wanted) return;
    checkDefinition(name, definition);
    for (const warning of checkInherited(definition, cloudKeys)) warn(warning);
  });
  for (const warning of warnings) warn(warning);
  const names = Object.keys(clouds);
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  const definition = name === undefined ? undefined : own(clouds, name);
  if (name !== undefined && definition) return { name, definition };
  if (wanted === undefined && names.length > 1) {
    throw new GrigriError("usage", `${file} has several clouds`, { hint: `name one of: ${names.join(", ")}` });
  }
  throw new GrigriError("not-found", `${file} has no cloud${wanted ? ` "${wanted}"` : ""}`, {
    hint: suggest(wanted ?? "", names),
  });
}

export function builtIn(name: string, verb: string): GrigriError {
  return new GrigriError("invalid", `cannot ${verb} cloud "${name}": it is built in`, {
    hint: "for another server or other settings, add a cloud of another name",
  });
}
