import { setTimeout as pause } from "node:timers/promises";

/** Only catches a hang: nothing here asserts on speed. */
export const patienceMs = 120_000;

/** Resolves to the first truthy result. An error counts as "not yet", and is reported if time runs out. */
export async function until<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = performance.now() + patienceMs;
  // Resting for as long as a look took leaves the CPU to what is awaited.
  for (let cause: unknown, began = 0; ; await pause(Math.min(1000, Math.max(50, performance.now() - began)))) {
    began = performance.now();
    try {
      const result = await look();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause });
  }
}
