/** How a member comes to own the state, and what keeps it from acting once it does not. */
import { GrigriError } from "../../base/errors.ts";
import type { Cancel, Clock } from "../../base/ports.ts";
import type { Cloud } from "../../clouds/cloud.ts";

/** It is renewed six times as often. With a look and a load, a successor is at work well within 15 s. */
export const leaseMs = 8000;
const lookEveryMs = 1000;
const shortestPauseMs = 20;

export interface Held {
  /** False from before a successor can begin. */
  held(): boolean;
}

export interface Election<Tenure extends Held> {
  /** Says that this member is there. Resolves to how long it must leave the lease alone: 0 if it may ask for it. */
  look(): Promise<number>;
  acquire(): Promise<Tenure | undefined>;
  /** Called once at most: a member that loses the lease ends, and starts again as a standby. */
  won(tenure: Tenure): void;
  /** After each round, with what went wrong in it. */
  looked(failure?: unknown): void;
}

/** Goes on looking after it has won, so that the owner knows the others. */
export function standForElection<Tenure extends Held>(clock: Clock, election: Election<Tenure>): Cancel {
  let [isOwner, stopped] = [false, false];
  let cancel: Cancel = () => {};
  const round = async (): Promise<void> => {
    let pauseMs = lookEveryMs;
    try {
      const takenMs = await election.look();
      const tenure = isOwner || stopped || takenMs > 0 ? undefined : await election.acquire();
      if (stopped) return;
      if (tenure) {
        isOwner = true;
        election.won(tenure);
      }
      if (!isOwner && takenMs > 0) pauseMs = Math.min(pauseMs, takenMs + shortestPauseMs);
      election.looked();
    } catch (error) {
      election.looked(error);
    }
    if (!stopped) cancel = clock.after(pauseMs, () => void round());
  };
  void round();
  return () => {
    stopped = true;
    cancel();
  };
}

const services: ReadonlySet<unknown> = new Set<keyof Cloud>(["hosting", "firewall", "volumes", "devices"]);

/** The database fences writes, but no cloud knows of the lease. An owner that wakes from a pause starts no call. */
export function whileHeld<Api extends object>(api: Api, tenure: Held): Api {
  return new Proxy(api, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      if (services.has(key) && value) return whileHeld(value as object, tenure);
      if (typeof value !== "function") return value;
      return (...args: unknown[]) =>
        tenure.held()
          ? value.apply(target, args)
          : Promise.reject(new GrigriError("unavailable", "this controller no longer holds the lease"));
    },
  });
}
