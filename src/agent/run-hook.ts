/** One run of one hook, from fetching its charm to its outcome. */
import { describeError, GrigriError } from "../base/errors.ts";
import { hookName } from "../base/hooks.ts";
import { longestLogMessage } from "../base/log.ts";
import { cut } from "../base/text.ts";
import type { HookRun, Outcome } from "../protocol/agent.ts";
import { Execution, type Services } from "./execution.ts";
import type { Note } from "./ports.ts";

export function failure(detail: string): Outcome {
  return { kind: "failed", detail: cut(detail, longestLogMessage) };
}

/** Never rejects. An interrupted run's processes are gone by the time it resolves. */
export async function runHook(run: HookRun, services: Services, signal: AbortSignal): Promise<Outcome> {
  const { runner, saved, storage } = services.ports;
  const execution = new Execution(services, signal);
  const note: Note = (level, message) => execution.write(run, level, "storage", message);
  try {
    const context = await execution.open(run);
    const record = (processes: string): void => saved.writeRun({ version: 1, id: run.id, processes });
    if (!signal.aborted)
      await Promise.race([runner.run(context.run, execution.host(hookName(run.hook), record)), execution.interrupted]);
    execution.close();
    if (!signal.aborted) {
      const writes = context.writes();
      // Other hooks run again after a power cut, or soon enough anyway. These never do.
      if (["install", "upgrade-charm", "storage-attached"].includes(run.hook.kind)) await runner.flush(context.run);
      // No hook is left that could stop a workload after `remove`, so failing it would help nobody.
      if (run.release?.length) await storage.release(run.release, { note, lazily: run.hook.kind === "remove" });
      return { kind: "completed", writes, ...(context.reboot && { reboot: true }) };
    }
  } catch (error) {
    execution.close();
    if (execution.context?.reboot === "now") return { kind: "rebooting" };
    const hint = error instanceof GrigriError && error.hint ? [error.hint] : [];
    if (!signal.aborted) return failure([describeError(error), ...hint, ...execution.lastLines].join("\n"));
  }
  await execution.kill();
  return { kind: "interrupted" };
}
