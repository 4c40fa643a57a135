/** WebSockets share timers, since waking up for each costs an idle controller more than the beat itself. */
import type { Cancel } from "../../base/ports.ts";

/** Few enough that one round holds up nobody. */
const mostPerTimer = 100;

export interface Beating {
  beat(): void;
  /** The run that accepted it has ended. */
  drop(): void;
}

type Round = Readonly<{ members: Set<Beating>; stop: Cancel }>;

/** By run. A signal takes longer to add a listener the more it has, so each round has only one. */
const rounds = new WeakMap<AbortSignal, Set<Round>>();

/** The first beat may come at any time within `everyMs`. */
export function keepBeating(member: Beating, everyMs: number, ended: AbortSignal): Cancel {
  const all = rounds.get(ended) ?? new Set();
  const round = [...all].find(({ members }) => members.size < mostPerTimer) ?? startRound(everyMs, ended);
  rounds.set(ended, all.add(round));
  round.members.add(member);
  return () => {
    if (!round.members.delete(member) || round.members.size > 0) return;
    all.delete(round);
    round.stop();
  };
}

function startRound(everyMs: number, ended: AbortSignal): Round {
  const members = new Set<Beating>();
  const timer = setInterval(() => {
    for (const member of members) member.beat();
  }, everyMs);
  const dropAll = (): void => {
    for (const member of members) member.drop();
  };
  ended.addEventListener("abort", dropAll);
  const stop = (): void => {
    clearInterval(timer);
    ended.removeEventListener("abort", dropAll);
  };
  return { members, stop };
}
