import { GrigriError } from "../../base/errors.ts";
import type { ClientFiles, ControllerRecord } from "../../client/files.ts";
import { openCloud } from "../../clouds/registry.ts";
import { exclusively } from "../exclusive.ts";
import { folderFor, isControllerName, type KeptController } from "../folder.ts";
import { placeFromFiles } from "../places.ts";
import type { Reporter } from "../reporter.ts";

/**
 * Starts a journal for a controller that another client bootstrapped. This client's cloud of that name is taken for
 * the controller's only if it holds something of the controller's: an empty list may be of any server or project.
 */
export async function journalForeign(
  files: ClientFiles,
  name: string,
  record: ControllerRecord,
  reporter: Reporter,
): Promise<KeptController> {
  if (!isControllerName(name)) throw new GrigriError("invalid", `"${name}" is not a valid controller name`);
  const { credential, ...place } = placeFromFiles(files, record);
  const opened = openCloud({ ...place, credential });
  const { identity } = await opened.describe();
  if ((await opened.list(record.uuid)).length === 0) {
    throw new GrigriError("not-found", `cloud "${place.name}", as this client knows it, holds nothing of "${name}"`, {
      hint: `use the client that bootstrapped it, or give this one the same endpoint and project; to only forget it, run: grigri unregister ${name}`,
    });
  }
  const folder = folderFor(files, name, "hosted");
  const cloud = { ...place, settings: { ...place.settings, identity } };
  return exclusively(folder, reporter, async () => {
    if ((folder.manifest()?.uuid ?? record.uuid) !== record.uuid) {
      throw new GrigriError("conflict", `${folder.root} belongs to another controller of that name`);
    }
    const known = { uuid: record.uuid, name, password: record.password, cloud, config: {}, apiPort: null };
    return {
      folder,
      manifest: folder.saveManifest({ version: 1, ...known, stage: "ready", parked: false, notes: [] }),
    };
  });
}
