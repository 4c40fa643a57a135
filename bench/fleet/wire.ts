/** How the controller and the benchmark reach the process that simulates the machines: HTTP on a unix socket. */
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import type { Instance, Mark } from "../../src/base/instances.ts";

/** In the controller's folder, which is the working directory of both processes. */
export const cloudSocket = "cloud.sock";

export interface Counts {
  readonly instances: number;
  /** Agents whose hello has been answered, on a connection that is still open. */
  readonly connected: number;
  /** Since the process began, like the rest. `update-status` is counted apart. */
  readonly hooks: number;
  readonly routineHooks: number;
  readonly cloudWrites: number;
  readonly greetings: number;
}

export interface Requests {
  list(): Instance[];
  create(mark: Mark, seed: string): Instance;
  remove(name: string): null;
  /** Any other call that would change a cloud. */
  write(): null;
  counts(): Counts;
}

export async function ask<Name extends keyof Requests>(
  socketPath: string,
  name: Name,
  ...args: Parameters<Requests[Name]>
): Promise<ReturnType<Requests[Name]>> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // On a connection of its own, since closing an idle one would race with its next request.
    request({ socketPath, agent: false, method: "POST", path: `/${name}` }, resolve)
      .on("error", reject)
      .end(JSON.stringify(args));
  });
  return JSON.parse(await text(response));
}
