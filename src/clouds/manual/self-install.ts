/** All of adding a host as one script, for a client that logs in by itself and can only run what it is given. */
import type { Mark } from "../../base/instances.ts";
import { withValues } from "../../host/boot-script.ts";
import { claimFolder } from "../../host/ssh-host-paths.ts";
import { systemRandom } from "../../host/system.ts";
import { oldestGlibc } from "./checks.ts";
import claimScript from "./claim.sh";
import { claimValues } from "./host.ts";
import prelude from "./prelude.sh";
import installer from "./self-install.sh";

/** python-libjuju answers no ping meanwhile, which the controller bears for five minutes. */
const patienceSeconds = 240;

/** It holds the machine's token, as `bootScript` does. */
export function selfInstallScript(mark: Mark, bootScript: string): string {
  return withValues(prelude + installer, {
    ...claimValues(mark, systemRandom.hex(8)),
    claim: claimFolder,
    claim_script: claimScript,
    boot_script: bootScript,
    oldest_glibc: `${oldestGlibc}`,
    patience: `${patienceSeconds}`,
  });
}
