/** `--debug`: a line for each request that this process makes of a cloud, a controller or an instance. */
import { scrub } from "../base/scrub.ts";

let show: ((line: string) => void) | undefined;

export function showRequests(to: typeof show): void {
  show = to;
}

/** The line must hold no header and no body. */
export function debug(line: string): void {
  show?.(scrub(line));
}

/** Shows a request once it has ended. */
export async function traced<T>(request: string, work: Promise<T>, outcome: (result: T) => unknown): Promise<T> {
  const began = performance.now();
  let ending: unknown = "no answer";
  try {
    const result = await work;
    ending = outcome(result);
    return result;
  } finally {
    debug(`${request}: ${ending} in ${Math.round(performance.now() - began)} ms`);
  }
}
