/** `doctor --repair`: restores a controller's baseline with the cloud's credential alone, once or for as long as asked. */
import { setTimeout as pause } from "node:timers/promises";
import { describeError, GrigriError } from "../../base/errors.ts";
import { dial } from "../../client/dial.ts";
import { isDismantling } from "../../host/controller-folder.ts";
import { exclusively } from "../exclusive.ts";
import { findKept } from "../folder.ts";
import type { Reporter } from "../reporter.ts";
import { waitingFor } from "../waiting.ts";
import { type Condition, examine, type HomeCloud } from "./examine.ts";
import { openHome, type Subject, verdictOn, withVerdict } from "./home.ts";
import { restore } from "./restore.ts";

export interface RepairRequest extends Subject {
  readonly reporter: Reporter;
  /** Told of each loss, and of each change as it is made. */
  readonly log: (line: string) => void;
}

const dialMs = 2000;
const redialMs = 250;
/** A guard gives up only on an instance that this many checks in a row have not found. */
const checksToBelieveGone = 3;

/** Whether this client is removing the controller, or has forgotten it. */
function isGoing({ files, name, record }: Subject): boolean {
  const manifest = findKept(files, name)?.manifest;
  return files.controller(name)?.uuid !== record.uuid || (manifest !== undefined && isDismantling(manifest));
}

/** Resolves to what was found. If that is `cut-off`, it has been put right. */
async function mend(cloud: HomeCloud, request: RepairRequest): Promise<Condition | { readonly is: "going" }> {
  const { files, name, record, reporter, log } = request;
  const look = async (): ReturnType<typeof mend> => (isGoing(request) ? { is: "going" } : examine(cloud, record.uuid));
  const first = await look();
  if (first.is !== "cut-off") return first;
  const work = async (): ReturnType<typeof mend> => {
    // A teardown or another repair may have held the lock until now.
    const found = await look();
    if (found.is !== "cut-off" || !cloud.firewall) return found;
    log(`Controller "${name}": ${verdictOn(found, request).cause}`);
    await restore(cloud.firewall, found, log);
    return found;
  };
  const kept = findKept(files, name);
  return kept ? exclusively(kept.folder, reporter, work) : work();
}

async function knock({ record, name }: Subject): Promise<GrigriError | undefined> {
  return dial(record, name, dialMs).then(
    (socket) => void socket.destroy(),
    (failure: GrigriError) => failure,
  );
}

/** Resolves, once the controller answers, to whether anything had to be restored. */
export async function repairController(request: RepairRequest): Promise<boolean> {
  const { name, reporter } = request;
  const found = await mend(await openHome(request), request);
  if (found.is === "going") {
    const hint = `to finish, run: grigri kill-controller ${name}`;
    throw new GrigriError("conflict", `cannot repair controller "${name}": it is being destroyed`, { hint });
  }
  const verdict = verdictOn(found, request);
  if (found.is === "whole" || found.is === "unfiltered") {
    const failure = await knock(request);
    if (failure) throw withVerdict(failure, { ...verdict, cause: `there is nothing to repair; ${verdict.cause}` });
    return false;
  }
  if (found.is !== "cut-off")
    throw new GrigriError("conflict", `cannot repair controller "${name}": ${verdict.cause}`, { hint: verdict.hint });
  const hint = 'its baseline is restored, so look for another cause: run "grigri doctor"';
  await waitingFor({ subject: `controller "${name}" to answer`, hint, reporter }, async (signal) => {
    for (; await knock(request); await pause(redialMs)) signal.throwIfAborted();
  });
  return true;
}

/** Ends when the controller is gone or going, or the signal aborts. Each state is logged once, when it begins. */
export async function guardController(request: RepairRequest, intervalMs: number, signal?: AbortSignal): Promise<void> {
  const { name, log } = request;
  let cloud: HomeCloud | undefined;
  let last: string | undefined;
  let absences = 0;
  const state = (line: string): void => {
    if (line !== last) log(line);
    last = line;
  };
  for (; !signal?.aborted; await pause(intervalMs, undefined, { signal }).catch(() => {})) {
    let found: Awaited<ReturnType<typeof mend>>;
    try {
      if (isGoing(request)) return log(`Controller "${name}" is destroyed or being destroyed, so the watch ends`);
      cloud ??= await openHome(request);
      found = await mend(cloud, request);
    } catch (error) {
      // Opened afresh, since the credential in the client's files may have been replaced.
      [cloud, absences] = [undefined, 0];
      state(`Cannot check or repair controller "${name}", and will keep trying: ${describeError(error)}`);
      continue;
    }
    if (!cloud.firewall) throw nothingToGuard(request);
    absences = found.is === "gone" ? absences + 1 : 0;
    if (absences === checksToBelieveGone) return log(`Controller "${name}" has no instance, so the watch ends`);
    if (found.is === "cut-off") {
      last = undefined;
      state(`Restored the baseline of controller "${name}"`);
    } else if (found.is !== "going") state(`Controller "${name}": ${verdictOn(found, request).cause}`);
  }
}

export function nothingToGuard({ name, record }: Subject): GrigriError {
  return new GrigriError(
    "unsupported",
    `cannot stand guard over controller "${name}": cloud "${record.cloud}" has no firewall`,
  );
}
