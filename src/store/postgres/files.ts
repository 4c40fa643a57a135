/** Charms and resources in PostgreSQL, in chunks, so that neither side holds a whole one in memory. */
import { open } from "node:fs/promises";
import { GrigriError } from "../../base/errors.ts";
import type { Session } from "./session.ts";
import type { Writer } from "./tenure.ts";

export const fileKinds = ["charm", "resource"] as const;
export type FileKind = (typeof fileKinds)[number];
export type FileName = Readonly<{ kind: FileKind; sha256: string }>;
export type StoredFile = FileName & Readonly<{ size: number }>;

/** Part of the format. */
const chunkBytes = 2 ** 20;
const deleteMs = 300_000;

/** A file has a size once it is whole. */
export function listFiles(session: Session): Promise<StoredFile[]> {
  return session.query<StoredFile>("SELECT kind, sha256, size FROM stored_files WHERE size IS NOT NULL");
}

/** Those that an earlier owner began, and never finished. */
export async function listUnfinished(session: Session): Promise<FileName[]> {
  return session.query<FileName>("SELECT kind, sha256 FROM stored_files WHERE size IS NULL");
}

/** Each chunk is a transaction, so that other files pass in between. Two may put the same file at once. */
export async function putFile(writer: Writer, { kind, sha256 }: FileName, path: string): Promise<number> {
  const write = (sql: string, ...values: unknown[]): Promise<unknown> =>
    writer.write((session) => session.query(sql, [kind, sha256, ...values]));
  const file = await open(path);
  try {
    const { size } = await file.stat();
    await write("INSERT INTO stored_files VALUES ($1, $2) ON CONFLICT DO NOTHING");
    for (let serial = 0; serial * chunkBytes < size; serial++) {
      const chunk = Buffer.allocUnsafe(Math.min(chunkBytes, size - serial * chunkBytes));
      const { bytesRead } = await file.read(chunk, 0, chunk.length, serial * chunkBytes);
      if (bytesRead < chunk.length) throw new GrigriError("storage-failed", `cannot read all of ${path}`);
      await write("INSERT INTO stored_chunks VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", serial, chunk);
    }
    await write("UPDATE stored_files SET size = $3 WHERE kind = $1 AND sha256 = $2", size);
    return size;
  } finally {
    await file.close();
  }
}

export async function* readFile(
  reader: Pick<Writer, "read">,
  { kind, sha256, size }: StoredFile,
): AsyncGenerator<Buffer> {
  const select = "SELECT content FROM stored_chunks WHERE kind = $1 AND sha256 = $2 AND serial = $3";
  for (let serial = 0; serial * chunkBytes < size; serial++) {
    const [row] = await reader.read((session) => session.query<{ content: Buffer }>(select, [kind, sha256, serial]));
    if (!row) throw new GrigriError("storage-failed", `a part of ${kind} ${sha256} is missing from the database`);
    yield row.content;
  }
}

export async function deleteFile(writer: Writer, { kind, sha256 }: FileName): Promise<void> {
  const sql = "DELETE FROM stored_files WHERE kind = $1 AND sha256 = $2";
  await writer.write((session) => session.query(sql, [kind, sha256], deleteMs));
}
