/** The half of `destroy-controller` that is the same on every cloud: having the controller remove its models. */
import { setTimeout as pause } from "node:timers/promises";
import { formatDuration } from "../base/duration.ts";
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { backOff } from "../base/ports.ts";
import type { Connection } from "../client/connection.ts";
import type { Progress } from "../protocol/results.ts";
import { problemOf, type Removal, type RemovalRequest } from "./dismantle.ts";

export interface DestroyRequest extends RemovalRequest {
  readonly destroyAllModels: boolean;
  readonly force: boolean;
  readonly graceMs?: number | undefined;
}

export interface DoomedController {
  /** Starts the controller if it is down. `failures` counts the tries since it was last heard from. */
  connect(failures: number): Promise<Pick<Connection, "call" | "stream">>;
  /** Whether it is worth trying again after a call that got no answer. */
  mayReturn(): boolean;
  /** The controller has agreed, so there is no way back. */
  accepted(): Promise<void>;
}

const mostFailuresInARow = 6;
const mostFailures = 30;
const retryRange = { firstMs: 100, capMs: 3000 };
/** How long, beyond the hooks' grace, the list of what is left may stay the same. */
const longestStallMs = 600_000;

/** Resolves to the teardown's report once every model is gone, though the controller crash on the way. */
export async function emptyController(controller: DoomedController, request: DestroyRequest): Promise<Removal> {
  const { destroyAllModels, force, graceMs, abandon = false, storage, reporter } = request;
  let failuresInARow = 0;
  for (let failures = 1; ; failures++) {
    const connection = await controller.connect(failuresInARow);
    try {
      await connection.call("destroy-controller", { destroyAllModels, force, graceMs, abandon, storage });
      failuresInARow = 0;
      await controller.accepted();
      return await followRemoval(connection, request, longestStallMs + (graceMs ?? 0));
    } catch (error) {
      const worthRetrying = ++failuresInARow < mostFailuresInARow && failures < mostFailures && controller.mayReturn();
      if (!hasCode(error, "unreachable", "unavailable") || !worthRetrying) throw error;
      reporter.warn(`${describeError(error)}; trying again`);
      await pause(backOff(failuresInARow, retryRange, Math.random()));
    }
  }
}

/** Rejects if the teardown is stuck, or if the list of what is left stays the same for `stallMs`. */
export async function followRemoval(
  connection: Pick<Connection, "stream">,
  { name, reporter }: RemovalRequest,
  stallMs: number,
): Promise<Removal> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(), Math.min(stallMs, 2 ** 31 - 1));
  const hint = `the controller keeps trying; to finish, run: grigri destroy-controller ${name}`;
  let last: Progress = { unmet: [], total: 0 };
  try {
    for await (const event of connection.stream("watch-removal", {}, stalled.signal)) {
      const { done, stuck, notes, abandoned, ...progress } = event;
      if (done) return { notes, abandoned };
      if (stuck) {
        throw new GrigriError("leftovers", `cannot remove all of controller "${name}"`, {
          problems: progress.unmet.map(problemOf),
          hint: `${hint}; if a cloud is gone for good, add --abandon`,
        });
      }
      if (whatIsLeft(progress) !== whatIsLeft(last)) timer.refresh();
      last = progress;
      reporter.progress(progress);
    }
  } finally {
    clearTimeout(timer);
  }
  if (!stalled.signal.aborted) throw new GrigriError("unavailable", `controller "${name}" stopped reporting`);
  throw new GrigriError("timeout", `nothing was removed from controller "${name}" in ${formatDuration(stallMs)}`, {
    problems: last.unmet.map(problemOf),
    hint,
  });
}

/** Leaves out the reasons, which change with each failed retry. */
function whatIsLeft({ unmet, total }: Progress): string {
  return `${total} ${unmet.map(({ subject }) => subject).sort()}`;
}
