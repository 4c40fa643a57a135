/** The machine's copies of charm archives and resources, checked by their SHA-256. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, createWriteStream, existsSync, mkdirSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { get, type IncomingMessage } from "node:http";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { describeError, GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";
import { routes, serverName } from "../../protocol/wire.ts";
import type { Dial } from "./dial.ts";

const silenceMs = 30_000;
const diskErrors = ["ENOSPC", "EDQUOT", "EACCES", "EROFS", "EIO"];

type Kind = "charm" | "resource" | "runtime";

export interface Download {
  readonly dial: Dial;
  /** `user:password`. */
  readonly auth: string;
  readonly signal: AbortSignal;
}

/** The latest job under each key that has one. */
const turns = new Map<string, Promise<unknown>>();

/** Jobs with one key run one at a time: actions may run beside a hook, and a hook may call tools side by side. */
export function inTurn<T>(key: string, job: () => Promise<T>): Promise<T> {
  const result = (turns.get(key) ?? Promise.resolve()).then(job);
  const over: Promise<unknown> = result.catch(() => {}).then(() => turns.get(key) === over && turns.delete(key));
  turns.set(key, over);
  return result;
}

/** The file is checked at each use, so one that a crash cut short, or a charm changed, is simply fetched again. */
export function ensureFile(kind: Kind, file: string, sha256: string, download: Download): Promise<void> {
  return inTurn(file, async () => {
    if (!existsSync(file) || (await hashOf(file)) !== sha256) await fetchFile(kind, file, sha256, download);
  });
}

async function fetchFile(kind: Kind, file: string, sha256: string, download: Download): Promise<void> {
  const failed = `cannot download ${kind} ${sha256.slice(0, 12)}`;
  // A workload may be using the file that this replaces.
  const draft = `${file}.part`;
  try {
    // A workload that does not run as root may be handed a resource's path.
    mkdirSync(dirname(file), { recursive: true, mode: kind === "charm" ? 0o700 : 0o755 });
    const response = await request(routes[kind] + sha256, download);
    const status = response.statusCode ?? 0;
    if (status !== 200) {
      const detail = `HTTP ${status} ${(await text(response)).slice(0, 500)}`;
      throw new GrigriError(status >= 500 || status === 429 ? "unavailable" : "not-found", failed, { detail });
    }
    await pipeline(response, createWriteStream(draft));
    if ((await hashOf(draft)) !== sha256) {
      throw new GrigriError("invalid", failed, { detail: "what the controller sent does not match that hash" });
    }
    await rename(draft, file);
  } catch (cause) {
    await rm(draft, { force: true });
    if (cause instanceof GrigriError) throw cause;
    const code = diskErrors.includes(errnoOf(cause) ?? "") ? "storage-failed" : "unreachable";
    throw new GrigriError(code, failed, { cause, detail: describeError(cause) });
  }
}

async function request(path: string, { dial, auth, signal }: Download): Promise<IncomingMessage> {
  const socket = await dial();
  socket.setTimeout(silenceMs);
  socket.on("timeout", () => socket.destroy(new Error("the controller stopped sending")));
  const outgoing = get({ createConnection: () => socket, host: serverName, path, auth, signal });
  // An error after the headers also ends the response, which is where it is handled.
  outgoing.on("error", () => socket.destroy());
  const [response] = await once(outgoing, "response");
  return response;
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}
