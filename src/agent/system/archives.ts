/** The machine's copies of charm archives, named by their SHA-256. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, createWriteStream, existsSync, mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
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

export interface Download {
  readonly dial: Dial;
  /** `user:password`. */
  readonly auth: string;
  readonly signal: AbortSignal;
}

/** The file is checked at each use, so one that a crash cut short is simply fetched again. */
export async function ensureArchive(file: string, sha256: string, download: Download): Promise<void> {
  if (existsSync(file) && (await hashOf(file)) === sha256) return;
  const failed = `cannot download charm ${sha256.slice(0, 12)}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const response = await request(sha256, download);
    const status = response.statusCode ?? 0;
    if (status !== 200) {
      const detail = `HTTP ${status} ${(await text(response)).slice(0, 500)}`;
      throw new GrigriError(status >= 500 || status === 429 ? "unavailable" : "not-found", failed, { detail });
    }
    await pipeline(response, createWriteStream(file));
    if ((await hashOf(file)) !== sha256) {
      throw new GrigriError("invalid", failed, { detail: "what the controller sent does not match that hash" });
    }
  } catch (cause) {
    await rm(file, { force: true });
    if (cause instanceof GrigriError) throw cause;
    const code = diskErrors.includes(errnoOf(cause) ?? "") ? "storage-failed" : "unreachable";
    throw new GrigriError(code, failed, { cause, detail: describeError(cause) });
  }
}

async function request(sha256: string, { dial, auth, signal }: Download): Promise<IncomingMessage> {
  const socket = await dial();
  socket.setTimeout(silenceMs);
  socket.on("timeout", () => socket.destroy(new Error("the controller stopped sending")));
  const outgoing = get({ createConnection: () => socket, host: serverName, path: routes.charm + sha256, auth, signal });
  // An error after the headers also ends the response, which is where it is handled.
  outgoing.on("error", () => socket.destroy());
  const [response] = await once(outgoing, "response");
  return response;
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}
