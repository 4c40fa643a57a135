/** `doctor CLOUD`. Kept apart from the command, so that the clouds load only for it. */
import { preflight } from "../admin/bootstrap.ts";
import type { BootstrapOptions } from "../admin/bootstrap-request.ts";
import { GrigriError } from "../base/errors.ts";
import { count } from "../base/names.ts";
import { ClientFiles } from "../client/files.ts";
import { withActivity } from "./activity.ts";
import { emit, emitDocument } from "./output.ts";
import { checkList } from "./render/diagnosis.ts";

export async function checkCloud(
  wish: Omit<BootstrapOptions, "files" | "name" | "reporter">,
  { format, output }: { format: "tabular" | "json" | "yaml"; output: string | undefined },
): Promise<void> {
  const { cloud, checks } = await withActivity(`Checking cloud "${wish.cloud}"`, (reporter) =>
    preflight({ ...wish, files: new ClientFiles(), reporter }),
  );
  await (format === "tabular" ? emit(checkList(checks), output) : emitDocument({ cloud, checks }, { format, output }));
  const failures = checks.filter(({ result }) => result === "failed").length;
  if (failures > 0)
    throw new GrigriError("preflight-failed", `cloud "${cloud}" has failed ${count(failures, "check")}`);
}
