/**
 * Keeps a second agent off a machine. Node has no file locks, so each agent listens on a socket of its own and then
 * tries the others': of two that start together, at least one sees the other. A dead agent's socket refuses.
 */
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";
import { systemRandom } from "../../host/system.ts";
import { socketPath } from "./layout.ts";

/** Two that start together can both back off, and a predecessor may still be on its way out. */
const tries = 8;
const longestPauseMs = 100;

/** The claim lasts until this process ends. */
export async function becomeOnlyAgent(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let left = tries; left > 0; left--) {
    const own = join(folder, `${systemRandom.hex(6)}.sock`);
    const server = createServer((socket) => socket.destroy()).listen(socketPath(own));
    await once(server, "listening");
    const others = readdirSync(folder).map((name) => join(folder, name));
    const alive = await Promise.all(others.filter((path) => path !== own).map(answersOrRemove));
    // A rival that looked between our bind and our listen took our socket for a dead one.
    if (!alive.includes(true) && existsSync(own)) return;
    server.close();
    await pause(systemRandom.fraction() * longestPauseMs);
  }
  throw new GrigriError("conflict", "another agent is already running on this machine");
}

async function answersOrRemove(path: string): Promise<boolean> {
  const socket = connect(socketPath(path));
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    if (errnoOf(error) !== "ECONNREFUSED" && errnoOf(error) !== "ENOENT") return true;
    rmSync(path, { force: true });
    return false;
  } finally {
    socket.destroy();
  }
}
