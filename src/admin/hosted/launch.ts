/** Makes a controller's instance and installs the controller on it, for a bootstrap or a restore. */
import { join } from "node:path";
import { parseConstraints } from "../../charm/constraints.ts";
import type { Config } from "../../charm/definition.ts";
import type { ClientFiles } from "../../client/files.ts";
import type { Cloud } from "../../clouds/cloud.ts";
import { provisionController } from "../../engine/provision.ts";
import type { HostingPlan } from "../../host/controller-folder.ts";
import { mirrorVariable, nodeFor } from "../../host/runtime-node.ts";
import type { SshKeys } from "../../host/ssh-keys.ts";
import { systemClock, systemRandom } from "../../host/system.ts";
import { defaultApiPort } from "../../protocol/wire.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import type { BootstrapLog } from "../bootstrap-log.ts";
import { withEvidence } from "./evidence.ts";
import { installController, type Parts } from "./install.ts";
import { needsSsh, openShell, type Shell } from "./shell.ts";
import { tellStall } from "./stall.ts";

export const usualTimeoutMs = 1_200_000;

export interface Launch {
  readonly files: ClientFiles;
  readonly cloud: Cloud;
  readonly plan: HostingPlan;
  /** Of the `controller` model. */
  readonly config: Config;
  readonly keys: SshKeys;
  /** The path of the journal that lets a second run go on where a killed one stopped. */
  readonly ledger: string;
  readonly keepsBroken?: boolean;
}

/** The path of a Node.js that runs on the instance. */
export function nodeForInstance(
  { files, plan, config }: Pick<Launch, "files" | "plan" | "config">,
  reporter: BootstrapLog,
): Promise<string> {
  return nodeFor(parseConstraints(plan.constraints).arch ?? plan.facts.architecture, {
    cache: join(files.folder, "cache"),
    mirror: `${config["agent-metadata-url"] ?? ""}` || process.env[mirrorVariable],
    onDownload: (url) => reporter.step(`Downloading ${url}`),
  });
}

export async function launchController(launch: Launch, parts: Parts): Promise<void> {
  const { files, cloud, plan, config, keys, keepsBroken } = launch;
  const { manifest, place, reporter, timeoutMs } = parts;
  // They are on disk before the create, so that a second run can log in to the same instance.
  if (needsSsh(cloud)) await keys.create();
  const script = needsSsh(cloud) ? keys.script() : "";
  let shell: Shell | undefined;
  const journal = openJournal(launch.ledger);
  try {
    await provisionController({
      ...{ journal, clock: systemClock(), random: systemRandom, openCloud: () => cloud, place, timeoutMs, script },
      ...{ ...plan, config, keepsBroken, controller: manifest.uuid, apiPort: manifest.apiPort ?? defaultApiPort },
      audience: {
        step: (text) => reporter.step(text),
        warn: (text) => reporter.warn(text),
        stalled: (instance, text) => tellStall(cloud, instance, text, reporter),
      },
      progress: (unmet) => reporter.progress({ unmet, total: unmet.length }),
      keepEvidence(attempt, evidence) {
        reporter.keep(attempt, evidence);
        // The reporter names the file itself.
        return "";
      },
      async install(instance) {
        reporter.progress({ unmet: [], total: 0 });
        shell = await openShell({ cloud, ref: instance.ref, keys, timeoutMs, reporter });
        files.saveController(manifest.name, await installController(parts, { ...instance, shell }));
      },
    });
  } catch (error) {
    // The boot log in the diagnosis could be an old controller's.
    if (parts.restoring && !shell) throw error;
    throw await withEvidence(error, { cloud, controller: manifest.uuid, log: reporter, shell });
  } finally {
    await journal.close();
  }
}
