import { GrigriError } from "../base/errors.ts";
import { type CharmFile, type ParsedCharm, parseCharm } from "../charm/charm-files.ts";
import { type CharmDefinition, definitionFiles } from "../charm/definition.ts";
import { scriptFault } from "../charm/scripts.ts";
import { withZip } from "./charm-zip.ts";

export const maxArchiveBytes = 512 * 2 ** 20;

/** Reads all of the archive, so that damage shows now and not on a machine. `name` is for messages. */
export function readArchive(source: string | Buffer, name: string): Promise<ParsedCharm> {
  return withZip(source, name, async (zip) => {
    const files = new Map<CharmFile, string>();
    for (const file of definitionFiles) {
      const text = await zip.text(file);
      if (text !== undefined) files.set(file, text);
    }
    if (!files.has("metadata.yaml")) {
      throw new GrigriError("invalid", `${name} is not a charm: it has no metadata.yaml at its top`, {
        hint: "zip what is in the charm's folder, not the folder itself, or give the folder's path",
      });
    }
    const parsed = parseCharm(files, name);
    const programs = zip.layout.programs();
    for (const { kind, path } of zip.layout.entries.values()) {
      if (kind !== "file") continue;
      let first: Buffer | undefined;
      for await (const chunk of zip.chunks(path)) first ??= chunk;
      const fault = first && programs.has(path) && scriptFault(first);
      if (fault) parsed.warnings.push(`${name}/${path} ${fault}`);
    }
    return parsed;
  });
}

/** Also checks that the archive is whole, and safe to unpack. */
export async function readArchiveDefinition(file: string): Promise<CharmDefinition> {
  return (await readArchive(file, file)).definition;
}
