/** Follows an upgrade through the controller's restart, and then through its agents. */
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError, hasCode } from "../base/errors.ts";
import type { Progress } from "../protocol/results.ts";
import type { UpgradePlan, UpgradeResults } from "../protocol/upgrade.ts";

type Status = UpgradeResults["upgrade-status"];

const pollMs = 300;
/** Agents redial within 10 s. One that is away for longer upgrades when it returns. */
const awayMs = 25_000;
const mostShown = 100;

export interface Following {
  ask(): Promise<Status>;
  progress(progress: Progress): void;
  /** By `performance.now()`. */
  readonly deadline: number;
}

/** Rejects if the controller has gone back. */
export async function awaitController({ from, to }: UpgradePlan, following: Following): Promise<void> {
  const status = await poll(following, ({ upgrading, release }) => release.id === to.id || !upgrading);
  if (status?.release.id === to.id) return;
  if (!status || status.upgrading) {
    throw new GrigriError("timeout", "gave up waiting for the controller", {
      hint: "it finishes or undoes the upgrade by itself; to see which, run this command again with --dry-run",
    });
  }
  throw new GrigriError(
    "unavailable",
    `grigri ${to.version} did not come up; the controller is back on ${from.version}`,
    {
      detail: status.failure ?? "the upgrade was interrupted",
      hint: "nothing is lost; daemon.log, in the controller's folder, has what the new release printed",
    },
  );
}

/** Resolves once no agent is on its way, or time is up. Undefined if the controller never answered. */
export function awaitAgents(following: Following): Promise<Status | undefined> {
  let lastWaiting = performance.now();
  return poll(following, ({ lagging }) => {
    const coming = lagging.filter(({ state }) => state !== "failed");
    const unmet = coming.slice(0, mostShown).map(({ model, machine, version, state }) => ({
      subject: `machine ${model}:${machine}`,
      reason: `its agent runs ${version}, and ${state === "away" ? "is not connected" : "upgrades between hooks"}`,
    }));
    following.progress({ unmet, total: coming.length });
    if (coming.some(({ state }) => state === "waiting")) lastWaiting = performance.now();
    return coming.length === 0 || performance.now() - lastWaiting > awayMs;
  });
}

async function poll({ ask, deadline }: Following, isOver: (status: Status) => boolean): Promise<Status | undefined> {
  let status: Status | undefined;
  do {
    await pause(pollMs);
    try {
      status = await ask();
      if (isOver(status)) break;
    } catch (error) {
      if (!hasCode(error, "unreachable", "unavailable", "timeout")) throw error;
    }
  } while (performance.now() < deadline);
  return status;
}
