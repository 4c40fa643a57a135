/** Finds a local controller's folder, and keeps the client files in step with it. */
import { resolve } from "node:path";
import { same } from "../../base/records.ts";
import type { ClientFiles, ControllerRecord } from "../../client/files.ts";
import { readCertificates } from "../../host/certificates.ts";
import { ControllerFolder, loopback, type Manifest } from "../../host/controller-folder.ts";
import { isRunning } from "../../host/processes.ts";

/** The name becomes a folder's, and stands before the colon in `controller:model`. */
export function isControllerName(name: string): boolean {
  return /^[A-Za-z0-9][\w.-]{0,62}$/.test(name);
}

export function folderFor(files: ClientFiles, name: string): ControllerFolder {
  return new ControllerFolder(resolve(files.folder, "local", name));
}

export interface LocalController {
  readonly folder: ControllerFolder;
  readonly manifest: Manifest;
}

/** Finds one whose bootstrap was cut short too, though the client files do not list it. */
export function findLocal(files: ClientFiles, name: string): LocalController | undefined {
  if (!isControllerName(name)) return undefined;
  const folder = folderFor(files, name);
  const manifest = folder.manifest();
  // On a file system that ignores case, the folder may be another name's.
  if (manifest?.name !== name) return undefined;
  const record = files.controller(name);
  return record && record.uuid !== manifest.uuid ? undefined : { folder, manifest };
}

/** Undefined unless the daemon is alive and has finished starting. */
export function servingPort(folder: ControllerFolder): number | undefined {
  const state = folder.daemonState();
  return state?.ready && isRunning(state.process) ? (state.port ?? undefined) : undefined;
}

export function recordOf({ folder, manifest }: LocalController, port: number): ControllerRecord {
  const { uuid, cloud, password } = manifest;
  const caCert = readCertificates(folder.path("certificates")).authority.cert;
  const place = { addresses: addressesAt(port), cloud: cloud.name, type: cloud.type, region: "localhost" };
  return { uuid, caCert, ...place, user: "admin", password };
}

function addressesAt(port: number): string[] {
  return [`${loopback}:${port}`];
}

/** Returns whether the client files had another address. */
export function refreshAddresses(files: ClientFiles, name: string, port: number): boolean {
  const record = files.controller(name);
  const addresses = addressesAt(port);
  if (!record || same(record.addresses, addresses)) return false;
  files.saveController(name, { ...record, addresses });
  return true;
}
