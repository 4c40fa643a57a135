import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { newUuid } from "../../base/ports.ts";
import { own } from "../../base/records.ts";
import { localSettings, probeLocal } from "../../clouds/local/index.ts";
import { createCertificates, localNames } from "../../host/certificates.ts";
import type { ControllerFolder, Manifest } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { systemRandom } from "../../host/system.ts";
import { serverName } from "../../protocol/wire.ts";
import type { BootstrapRequest } from "../bootstrap-request.ts";
import { ensureDaemon } from "./daemon.ts";
import { dismantle } from "./dismantle.ts";
import { exclusively } from "./exclusive.ts";
import { folderFor, recordOf, refreshAddresses } from "./folder.ts";

export function bootstrapLocal(request: BootstrapRequest): Promise<{ created: boolean }> {
  const { files, name, reporter } = request;
  const folder = folderFor(files, name);
  return exclusively(folder, reporter, async () => {
    const earlier = await findEarlier(folder, request);
    const manifest = earlier ?? (await journal(folder, request));
    const created = manifest.stage === "bootstrapping";
    if (created) reporter.step(`${earlier ? "Resuming the bootstrap of" : "Starting"} controller "${name}" on local`);
    try {
      await bringUp(folder, manifest, request);
    } catch (error) {
      // Until the client files list it, nobody can have put anything on it.
      if (created && !files.controller(name)) {
        await dismantle({ folder, manifest }, reporter).catch((failure) => {
          reporter.warn(`${describeError(failure)}; to clean up, run: grigri destroy-controller ${name}`);
        });
      }
      throw error;
    }
    return { created };
  });
}

/** The manifest of an earlier run to carry on with, if there is one. Throws if the name is not free to use. */
async function findEarlier(folder: ControllerFolder, request: BootstrapRequest): Promise<Manifest | undefined> {
  const { files, name, reporter } = request;
  const manifest = folder.manifest();
  const record = files.controller(name);
  const destroy = `grigri destroy-controller ${name}`;
  if ((record && record.uuid !== manifest?.uuid) || (manifest && manifest.name !== name)) {
    throw new GrigriError("already-exists", `another controller is already named "${manifest?.name ?? name}"`, {
      hint: `choose another name, or first run: ${destroy}`,
    });
  }
  if (!manifest) {
    if (!existsSync(folder.path("database"))) return undefined;
    throw new GrigriError("conflict", `${folder.root} holds a controller's data, but not its manifest`, {
      hint: `choose another name, or restore ${folder.path("manifest")}`,
    });
  }
  const differing = differingKeys(manifest, request);
  const abandoned = manifest.stage === "emptied" || (manifest.stage === "bootstrapping" && differing.length > 0);
  if (abandoned && !record) {
    await dismantle({ folder, manifest }, reporter);
    return undefined;
  }
  if (manifest.stage === "destroying" || manifest.stage === "emptied") {
    throw new GrigriError("conflict", `controller "${name}" is being destroyed`, {
      hint: `to finish, run: ${destroy}`,
    });
  }
  if (differing.length > 0) reporter.warn(`controller "${name}" already exists; not applied: ${differing.join(", ")}`);
  return manifest;
}

function differingKeys(manifest: Manifest, { apiPort, config }: BootstrapRequest): string[] {
  const keys = Object.keys(config).filter((key) => config[key] !== own(manifest.config, key));
  return apiPort === null || apiPort === manifest.apiPort ? keys : ["api-port", ...keys];
}

/** Records all that a later command needs to resume or clean up, before anything is started. */
async function journal(folder: ControllerFolder, request: BootstrapRequest): Promise<Manifest> {
  const { files, name, config, apiPort, reporter } = request;
  const { isolation, notes } = await probeLocal();
  for (const note of notes) reporter.warn(note);
  const settings = localSettings({
    folder: folder.path("machines"),
    socketFolder: folder.path("socketFolder"),
    isolation,
    hide: [resolve(files.folder)],
  });
  chmodSync(folder.root, 0o700);
  // The folders above are new too, and a power cut must not take the manifest away with them.
  for (const parent of [dirname(folder.root), files.folder]) flush(parent);
  return folder.saveManifest({
    version: 1,
    uuid: newUuid(systemRandom),
    name,
    password: systemRandom.hex(24),
    cloud: { name: "local", type: "local", settings },
    config,
    apiPort,
    stage: "bootstrapping",
    parked: false,
    notes: [],
  });
}

/** Each step is harmless when repeated. */
async function bringUp(folder: ControllerFolder, manifest: Manifest, request: BootstrapRequest): Promise<void> {
  const { files, name, reporter } = request;
  if (manifest.stage === "bootstrapping") {
    mkdirSync(folder.path("socketFolder"), { recursive: true, mode: 0o700 });
    // Made here rather than by the daemon, which would carry the X.509 library in memory for the rest of its life.
    await createCertificates(folder.path("certificates"), manifest.uuid, localNames(serverName), Date.now());
  }
  if (manifest.parked) folder.saveManifest({ ...manifest, parked: false });
  const port = await ensureDaemon(folder, reporter);
  if (files.controller(name)) refreshAddresses(files, name, port);
  else files.saveController(name, recordOf({ folder, manifest }, port));
  if (manifest.stage === "bootstrapping") folder.saveManifest({ ...manifest, stage: "ready", parked: false });
}
