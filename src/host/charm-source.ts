import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { GrigriError } from "../base/errors.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import { maxArchiveBytes, readArchive } from "./charm-archive.ts";
import { type PackOptions, packCharm } from "./charm-folder.ts";
import { cannotRead, tooLarge } from "./text-file.ts";

export interface LocalCharm {
  /** Absolute. */
  readonly path: string;
  readonly definition: CharmDefinition;
  readonly archive: Buffer;
  readonly sha256: string;
  readonly warnings: string[];
}

async function load(path: string, options: PackOptions): Promise<Omit<LocalCharm, "path" | "sha256">> {
  const stat = statSync(path);
  if (stat.isDirectory()) return packCharm(path, options);
  if (!stat.isFile() || /\.ya?ml$/.test(path)) {
    throw new GrigriError("invalid", `${path} is not a charm`, { hint: "give a charm's folder or a .charm file" });
  }
  if (stat.size > maxArchiveBytes) throw tooLarge(path, maxArchiveBytes);
  const archive = readFileSync(path);
  return { ...(await readArchive(archive, path)), archive };
}

/** Reads a charm's folder, which it packs, or a `.charm` file. */
export async function readCharm(given: string, options: PackOptions = {}): Promise<LocalCharm> {
  const path = resolve(given);
  const { definition, archive, warnings } = await load(path, options).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall ? cannotRead(error.path ?? path, error) : error;
  });
  return { path, definition, archive, sha256: createHash("sha256").update(archive).digest("hex"), warnings };
}
