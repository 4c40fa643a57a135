/** Kept apart from `session.ts`, so that the clouds load only when a hosted controller does not answer. */
import { lookAtCloud, withVerdict } from "../admin/rescue/home.ts";
import type { GrigriError } from "../base/errors.ts";
import { ClientFiles } from "../client/files.ts";
import type { ControllerTarget } from "../client/target.ts";
import { withActivity } from "./activity.ts";
import { warn } from "./terminal.ts";

/** Resolves to what adds the cause to a failure. A command that is under way may never show one, so it is told now. */
export async function explainOutage(
  { controller: name, record }: ControllerTarget,
  isUnderWay: boolean,
): Promise<(failure: GrigriError) => GrigriError> {
  const look = (): ReturnType<typeof lookAtCloud> => lookAtCloud({ files: new ClientFiles(), name, record });
  // The command may have a live view of its own.
  const verdict = await withActivity(`Looking at cloud "${record.cloud}"`, look, false);
  if (isUnderWay) warn(`controller "${name}" does not answer: ${verdict.cause}; ${verdict.hint}`);
  return (failure) => withVerdict(failure, verdict);
}
