/** `doctor --repair`. Kept apart from the command, so that a plain `doctor` does not load the clouds. */
import { kindOf } from "../admin/folder.ts";
import { guardController, nothingToGuard, repairController } from "../admin/rescue/repair.ts";
import { formatDuration } from "../base/duration.ts";
import { ClientFiles } from "../client/files.ts";
import { chooseController } from "../client/target.ts";
import { withActivity } from "./activity.ts";
import { oneLine } from "./render/text.ts";
import { localZone, showMoment } from "./render/time.ts";
import { note, print, tell, warn } from "./terminal.ts";

export async function repair(named: string | undefined): Promise<void> {
  const files = new ClientFiles();
  const { controller: name, record } = chooseController(files, named);
  if (kindOf(record) === "local") return note(`Nothing to repair: controller "${name}" is local, and has no firewall.`);
  const restored = await withActivity(`Checking controller "${name}" on cloud "${record.cloud}"`, (reporter) =>
    repairController({ files, name, record, reporter, log: (line) => tell(oneLine(line)) }),
  );
  note(
    restored
      ? `Controller "${name}" answers again. It repairs the rest by itself: see "grigri firewall --history".`
      : `Nothing to repair: controller "${name}" answers, and the cloud looks fine.`,
  );
}

export async function standGuard(named: string | undefined, intervalMs: number): Promise<void> {
  const files = new ClientFiles();
  const { controller: name, record } = chooseController(files, named);
  const log = (line: string): void => void print(`${showMoment(Date.now(), localZone)}  ${oneLine(line)}\n`);
  const request = { files, name, record, log, reporter: { step: note, warn, progress() {} } };
  if (kindOf(record) === "local") throw nothingToGuard(request);
  log(`Checking the baseline of controller "${name}" every ${formatDuration(intervalMs)}`);
  await guardController(request, intervalMs);
}
