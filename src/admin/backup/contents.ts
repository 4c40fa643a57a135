/** Taking a backup, checking one, and laying it out as a controller's folder. */
import { appendFileSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Connection } from "../../client/connection.ts";
import type { ControllerRecord } from "../../client/files.ts";
import type { Journal } from "../../engine/journal.ts";
import { State } from "../../engine/state.ts";
import { damaged, entryHead, keptFolders, type Piece, recordFile } from "../../host/backup-entries.ts";
import { type BackupFile, writeBackup } from "../../host/backup-file.ts";
import { ControllerFolder, controllerFiles, type Manifest } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { systemClock } from "../../host/system.ts";
import { type Moment, World } from "../../model/world.ts";
import { copyDatabase } from "../../store/sqlite.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import { isControllerName } from "../folder.ts";

/** The account is the one that took the backup, and so one that works in it, whatever has changed since. */
interface BackupRecord {
  readonly version: 1;
  readonly takenAt: number;
  readonly account: Pick<ControllerRecord, "user" | "password">;
}

export interface Backup extends BackupRecord {
  readonly sha256: string;
  readonly manifest: Manifest;
  /** Replaces whatever is at `root`. */
  unpack(root: string): Promise<ControllerFolder>;
}

const longestRecord = 4 * 2 ** 20;

/** Resolves to the file's size. */
export function createBackup(
  connection: Connection,
  { user, password }: BackupRecord["account"],
  path: string,
  passphrase: string | undefined,
): Promise<number> {
  async function* entries(): AsyncGenerator<Uint8Array> {
    const record: BackupRecord = { version: 1, takenAt: Date.now(), account: { user, password } };
    const bytes = Buffer.from(JSON.stringify(record));
    yield Buffer.concat([entryHead(recordFile, bytes.length), bytes]);
    for await (const { base64 } of connection.stream("create-backup", {})) yield Buffer.from(base64, "base64");
  }
  return writeBackup(path, entries(), passphrase);
}

/** Reads all of it, and writes nothing. */
export async function checkBackup(file: BackupFile, passphrase: string | undefined): Promise<Backup> {
  const read = await file.unlock(passphrase);
  const texts = new Map<string, Buffer>([recordFile, controllerFiles.manifest].map((name) => [name, Buffer.alloc(0)]));
  for await (const { name, bytes } of read()) {
    const text = texts.get(name);
    if (text && text.length < longestRecord) texts.set(name, Buffer.concat([text, bytes]));
  }
  const parse = <T>(name: string, isSound: (value: T) => unknown): T => {
    try {
      const value = JSON.parse(String(texts.get(name)));
      if (value.version === 1 && isSound(value)) return value;
    } catch {
      // Reported below. The parser's message can quote a secret.
    }
    throw damaged(file.path, `this grigri cannot read its ${name}`);
  };
  return {
    ...parse<BackupRecord>(recordFile, ({ takenAt, account }) => new Date(takenAt).toISOString() && account.user),
    manifest: parse<Manifest>(controllerFiles.manifest, ({ name, cloud }) => isControllerName(name) && cloud.settings),
    sha256: file.sha256,
    unpack: (root) => unpack(read(), root),
  };
}

async function unpack(pieces: AsyncIterable<Piece>, root: string): Promise<ControllerFolder> {
  try {
    rmSync(root, { recursive: true, force: true });
    for (const name of keptFolders) mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
    const paths = new Set<string>();
    for await (const { name, bytes } of pieces) {
      paths.add(join(root, name));
      appendFileSync(join(root, name), bytes, { mode: 0o600 });
    }
    for (const path of paths) flush(path);
    return new ControllerFolder(root);
  } catch (cause) {
    if (cause instanceof GrigriError) throw cause;
    const diagnosis = { cause, detail: describeError(cause), hint: "check the disk's free space" };
    throw new GrigriError("storage-failed", `cannot unpack the backup in ${root}`, diagnosis);
  }
}

/** From a folder's database, which no daemon has open. */
export function loadWorld(folder: ControllerFolder): Promise<World> {
  return withJournal(folder, async (journal) => new World(await journal.load()));
}

/** Commits a change to an unpacked backup, and leaves its database as one file that can be moved or sent. */
export async function changeWorld(copy: ControllerFolder, change: (world: World, at: Moment) => void): Promise<World> {
  const world = await withJournal(copy, async (journal) => {
    const state = new State(new World(await journal.load()), { journal, clock: systemClock(), failed() {} });
    state.transact((at) => change(state.world, at));
    await state.durable();
    return state.world;
  });
  // Closing does not always fold the log into the file: one binding waits until its statements are collected.
  const path = copy.path("database");
  copyDatabase(path, `${path}.whole`);
  flush(`${path}.whole`);
  for (const suffix of ["-wal", "-shm"]) rmSync(path + suffix, { force: true });
  renameSync(`${path}.whole`, path);
  return world;
}

async function withJournal<T>(folder: ControllerFolder, work: (journal: Journal) => Promise<T>): Promise<T> {
  const journal = openJournal(folder.path("database"));
  try {
    return await work(journal);
  } finally {
    await journal.close();
  }
}
