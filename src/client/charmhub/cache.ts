/** Downloads, kept under their names and hashes. A file gets its name only once it is whole, so clients need no lock. */
import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  createReadStream,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { checkListing, downloadFile, type StoreFile } from "../../host/charmhub/download.ts";
import { identify } from "../../host/processes.ts";
import type { Store } from "./store.ts";

/** A file that was used this recently is never trimmed, since a command may be about to upload it. */
const inUseMs = 3_600_000;
const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const drafts = new Set<string>();

function dropDrafts(): void {
  for (const draft of drafts) rmSync(draft, { force: true });
}

function interrupted(signal: NodeJS.Signals): void {
  dropDrafts();
  process.off(signal, interrupted);
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/** A failure of the disk is final, unlike one of the network. */
function onDisk<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new GrigriError("storage-failed", `cannot write ${path}`, {
      cause,
      detail: describeError(cause),
      hint: "check the folder's permissions and the disk's free space",
    });
  }
}

/** `fill` writes a draft, which becomes `path` if it succeeds, and goes if it fails or the command is interrupted. */
export async function throughDraft(path: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${process.pid}.${randomUUID().slice(0, 8)}.part`;
  if (drafts.size === 0) {
    for (const signal of signals) process.on(signal, interrupted);
    process.on("exit", dropDrafts);
  }
  drafts.add(draft);
  try {
    await fill(draft);
    onDisk(path, () => renameSync(draft, path));
  } finally {
    drafts.delete(draft);
    if (drafts.size === 0) {
      for (const signal of signals) process.off(signal, interrupted);
      process.off("exit", dropDrafts);
    }
    if (statSync(draft, { throwIfNoEntry: false })) rmSync(draft);
  }
}

/** Hashed at each use, which also makes up for never syncing the cache to disk. */
async function isSound(path: string, sha256: string): Promise<boolean> {
  try {
    utimesSync(path, new Date(), new Date());
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    if (hash.digest("hex") === sha256) return true;
    rmSync(path);
  } catch {
    // Absent or unreadable: a download replaces it, or says why it cannot.
  }
  return false;
}

/** Removes the drafts of killed commands, and then the files used longest ago until `incoming` bytes fit. */
function trim({ cache, cacheBytes }: Store, incoming: number): void {
  const files = readdirSync(cache).flatMap((name) => {
    const path = join(cache, name);
    const stat = statSync(path, { throwIfNoEntry: false });
    const writer = /\.(\d+)\.\w+\.part$/.exec(name)?.[1];
    if (writer && !identify(Number(writer))) rmSync(path, { force: true });
    else if (stat?.isFile()) return [{ path, size: stat.size, usedAt: stat.mtimeMs }];
    return [];
  });
  let total = files.reduce((sum, { size }) => sum + size, incoming);
  for (const { path, size, usedAt } of files.sort((a, b) => a.usedAt - b.usedAt)) {
    if (total <= cacheBytes || Date.now() - usedAt < inUseMs) return;
    rmSync(path, { force: true });
    total -= size;
  }
}

async function save(content: AsyncIterable<Buffer>, draft: string, arrived: (bytes: number) => void): Promise<void> {
  const file = onDisk(draft, () => openSync(draft, "w", 0o600));
  let bytes = 0;
  try {
    for await (const chunk of content) {
      onDisk(draft, () => writeFileSync(file, chunk));
      bytes += chunk.length;
      arrived(bytes);
    }
  } finally {
    closeSync(file);
  }
}

/** The path of the checked file, whose name starts with `name`. It stays there for at least an hour. */
export async function cached(store: Store, { name, ...file }: StoreFile & { name: string }): Promise<string> {
  checkListing(file);
  const { size, "hash-sha-256": sha256 } = file.download;
  const path = join(store.cache, `${name.replaceAll(/[^\w-]/g, "_").slice(0, 100)}.${sha256.slice(0, 16)}`);
  if (await isSound(path, sha256)) return path;
  onDisk(store.cache, () => {
    mkdirSync(store.cache, { recursive: true, mode: 0o700 });
    trim(store, size);
  });
  const work = (arrived: (bytes: number) => void): Promise<void> =>
    throughDraft(path, (draft) => downloadFile(store, file, (content) => save(content, draft, arrived)));
  await (store.progress ? store.progress.download(file.label, size, work) : work(() => undefined));
  return path;
}
