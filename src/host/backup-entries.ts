/** The content of a backup: for each file, a line with its name and size, and then its bytes. */
import { createHash } from "node:crypto";
import { GrigriError } from "../base/errors.ts";
import { controllerFiles } from "./controller-folder.ts";

const { manifest, certificates, vaultKey, places, charms, resources, database } = controllerFiles;

/** Beside the database. */
export const keptFiles: readonly string[] = [manifest, certificates, vaultKey, places];
export const keptFolders: readonly string[] = [charms, resources];
/** Added by the client: when the backup was taken, and by whom. */
export const recordFile = "backup.json";

const required = [recordFile, database, manifest, certificates];
const storedFile = /^(?:charms|resources)\/([0-9a-f]{64})\.(?:charm|resource)$/;
const longestHead = 256;

/** Only these are ever written out, so no name can lead out of the folder. */
export function isEntryName(name: string): boolean {
  return required.includes(name) || keptFiles.includes(name) || storedFile.test(name);
}

export function entryHead(name: string, size: number): Buffer {
  return Buffer.from(`${name} ${size}\n`);
}

export interface Piece {
  readonly name: string;
  readonly bytes: Buffer;
}

/** Each file's bytes, in one piece or more. Rejects unless the whole is complete, and each upload has its hash. */
export async function* readEntries(content: AsyncIterable<Buffer>, file: string): AsyncGenerator<Piece> {
  const seen = new Set<string>();
  let rest: Buffer = Buffer.alloc(0);
  let entry: { name: string; left: number; hash: ReturnType<typeof createHash> } | undefined;
  for await (const chunk of content) {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length > 0) {
      if (!entry) {
        const end = rest.subarray(0, longestHead).indexOf("\n");
        if (end < 0 && rest.length < longestHead) break;
        const [, name = "", size] = /^(\S+) (\d{1,15})$/.exec(rest.toString("latin1", 0, Math.max(end, 0))) ?? [];
        if (!isEntryName(name) || seen.has(name)) throw damaged(file, "it holds a file that no backup has");
        seen.add(name);
        entry = { name, left: Number(size), hash: createHash("sha256") };
        rest = rest.subarray(end + 1);
      }
      const bytes = rest.subarray(0, entry.left);
      rest = rest.subarray(bytes.length);
      entry.left -= bytes.length;
      entry.hash.update(bytes);
      yield { name: entry.name, bytes };
      if (entry.left > 0) continue;
      const sha256 = entry.hash.digest("hex");
      if ((storedFile.exec(entry.name)?.[1] ?? sha256) !== sha256) throw damaged(file, `${entry.name} has changed`);
      entry = undefined;
    }
  }
  const missing = entry?.name ?? required.find((name) => !seen.has(name));
  if (missing || rest.length > 0) throw damaged(file, `${missing ?? "its last file"} is missing or cut short`);
}

export function damaged(file: string, why: string): GrigriError {
  return new GrigriError("invalid", `backup ${file} is damaged: ${why}`, {
    hint: "use another copy, or another backup",
  });
}
