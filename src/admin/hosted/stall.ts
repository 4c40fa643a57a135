import type { Instance } from "../../base/instances.ts";
import type { Cloud } from "../../clouds/cloud.ts";
import { lastWords } from "../../engine/evidence.ts";
import type { BootstrapLog } from "../bootstrap-log.ts";

/** The warning does not wait for the boot log, which a cloud that is stuck may not give. */
export function tellStall(cloud: Cloud, { id, mark, advice }: Instance, text: string, reporter: BootstrapLog): void {
  reporter.warn(text);
  if (!mark || advice) return;
  cloud.bootLog({ id, mark }).then(
    (log) => reporter.step(`So far, ${lastWords(reporter.cleaned(log))}`),
    () => undefined,
  );
}
