/** Keeps a small host from being asked for more than it can carry. */
import { count, hostOf } from "../base/names.ts";
import { setting } from "../model/model-config.ts";
import { type View, type Wait, wait } from "./step.ts";

/** After this long a boot or an install stops counting, so that a stuck one cannot block the rest. */
export const slotMs = 120_000;
/** What a boot or an install is taken to need, in MiB. */
const slotMemory = 256;
/** Juju's figure, for clouds whose machines share no host. */
const defaultWorkers = 16;

export function holdsSlot(view: View, takenAt: number | null): boolean {
  return takenAt !== null && takenAt <= view.now && view.now < takenAt + slotMs;
}

/** Why a boot or an install must wait, if it must. */
export function waitForSlot(view: View, machine: string, work: "boot" | "install"): Wait | undefined {
  const { host, slots } = view.siteOf(machine);
  // The model's queue is served in order, and one host's containers must not hold up another's.
  const [watch, key] =
    hostOf(machine) === undefined
      ? (["slot", "num-provision-workers"] as const)
      : (["cloud", "num-container-provision-workers"] as const);
  if (host === "not-shared" && work === "install") return undefined;
  const busy = [...slots].filter((slot) => holdsSlot(view, slot.takenAt));
  const next = `to override the limit, run "grigri model-config ${key}=N"`;
  const behind = (limit: string): Wait => {
    const holders = busy.slice(0, 3).map((slot) => slot.holder);
    const until = Math.min(...busy.map((slot) => slot.takenAt)) + slotMs;
    return wait(`waiting to ${work}: ${limit}, in use by ${holders.join(", ")}`, { watch, until, next });
  };

  const workers = setting(view.model.row, key);
  if (workers > 0 || host === "not-shared") {
    const limit = workers || defaultWorkers;
    return busy.length >= limit ? behind(`the model allows ${count(limit, "slot")}`) : undefined;
  }
  if (host === "unknown") return wait(`waiting to ${work}: reading the host's capacity`, { watch });
  if (busy.length >= host.cores) return behind(`the host has ${count(host.cores, "CPU")}`);
  // Those already admitted may not have taken their memory yet.
  if (host.freeMemory >= slotMemory * (busy.length + 1)) return undefined;
  const short = `the host has only ${host.freeMemory} MiB of memory free`;
  if (busy.length > 0) return behind(short);
  return wait(`waiting to ${work}: ${short}, and ${slotMemory} MiB are needed`, {
    watch,
    next: `free some memory; or ${next}`,
  });
}
