/** Names in the store, as users type them. */
import { GrigriError } from "../../base/errors.ts";
import { parseStoreName, type StoreName } from "../../charm/origin.ts";

export type PlainName = Pick<StoreName, "name" | "base" | "architecture">;
type Warn = (message: string) => void;

/** A revision in a `cs:` name is passed over, since Charmhub's are not the same. */
export function readVersionedName(source: string, warn: Warn): StoreName {
  const named = parseStoreName(source);
  if (!named.legacy) return named;
  const at = named.revision === undefined ? "" : ", at its current revision";
  warn(`the Charm Store is closed, so ${source} is read as Charmhub's "${named.name}"${at}`);
  return { ...named, revision: undefined };
}

/** As in Juju, only `refresh --switch` takes a revision in the name. */
export function readStoreName(source: string, warn: Warn): PlainName {
  const { name, base, architecture, revision } = readVersionedName(source, warn);
  if (revision !== undefined)
    throw new GrigriError("usage", "a charm or bundle's name cannot hold a revision", {
      hint: `write ${name} --revision ${revision}`,
    });
  return { name, base, architecture };
}
