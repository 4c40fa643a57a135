import { setTimeout as pause } from "node:timers/promises";
import type { HostProcess } from "../e2e/harness/census.ts";
import { kill } from "../e2e/harness/sandbox.ts";
import type { Chance } from "../sim/scheduler.ts";
import type { Fault } from "./ground.ts";

type Kind = (each: HostProcess, all?: readonly HostProcess[]) => boolean;

export const isController: Kind = ({ argv }) => /\/controller\.mjs$/.test(argv[1] ?? "");
export const isAgent: Kind = ({ argv }) => /\/agent\.mjs$/.test(argv[1] ?? "");
export const isHook: Kind = ({ argv }) => /\/dispatch$/.test(argv[1] ?? "");

/** Kills one process of a kind. A hook is short-lived, so it looks a few times. */
export function killer(chance: Chance, processes: () => HostProcess[]): (kind: Kind) => Fault {
  return (kind) => async () => {
    for (let looks = 0; looks < 4; looks++, await pause(300)) {
      const all = processes();
      const victim = chance.pick(all.filter((each) => kind(each, all)));
      if (victim) return kill([victim]).then(() => true);
    }
    return false;
  };
}
