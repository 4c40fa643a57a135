/** The real clock and randomness. */
import { randomBytes } from "node:crypto";
import type { Clock, Random } from "../base/ports.ts";

const tickMs = 1000;
/** A longer gap between two readings is a stall, and only this much of it counts. */
const longestStepMs = 3000;
/** An agent hangs up after 15 s of silence, and gives a handshake 10 s. */
const harmfulStallMs = 5000;
/** Node fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1;

export function systemClock(): Clock {
  let steady = Date.now();
  let read = performance.now();
  let stalledAt: number | undefined;
  const advance = (): number => {
    const now = performance.now();
    steady += Math.min(now - read, longestStepMs);
    if (now - read >= harmfulStallMs) stalledAt = Math.floor(steady);
    read = now;
    return Math.floor(steady);
  };
  setInterval(advance, tickMs).unref();
  return {
    now: Date.now,
    steady: advance,
    stalledAt: () => stalledAt,
    after(ms, callback) {
      const timer = setTimeout(callback, Math.min(ms, longestTimerMs));
      return () => clearTimeout(timer);
    },
    soon: (callback) => void setImmediate(callback),
  };
}

export const systemRandom: Random = {
  hex: (bytes) => randomBytes(bytes).toString("hex"),
  fraction: Math.random,
};
