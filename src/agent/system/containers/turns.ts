/**
 * Keeps hooks and the installation of LXD apart. Waiting for apt's lock is not enough: a hook's own `apt-get` does not
 * wait, and would fail.
 */
import { setTimeout as pause } from "node:timers/promises";

const hooks = new Set<Promise<unknown>>();
let alone: Promise<unknown> | undefined;

export async function asHook<T>(work: () => Promise<T>): Promise<T> {
  while (alone) await alone;
  const running = work();
  hooks.add(running);
  return running.finally(() => hooks.delete(running));
}

/** Later hooks wait for it. It waits for a running one, but only so long, since a hook may hang. One caller at a time. */
export async function betweenHooks(patienceMs: number, work: () => Promise<void>): Promise<void> {
  const free = Promise.race([Promise.allSettled(hooks), pause(patienceMs, undefined, { ref: false })]);
  const running = free.then(work).finally(() => {
    alone = undefined;
  });
  alone = running.catch(() => undefined);
  return running;
}
