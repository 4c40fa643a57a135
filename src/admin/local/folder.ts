/** Finds a local controller's folder, and keeps the client files in step with it. */
import { same } from "../../base/records.ts";
import type { ClientFiles, ControllerRecord } from "../../client/files.ts";
import { readCertificates } from "../../host/certificates.ts";
import { type ControllerFolder, loopback } from "../../host/controller-folder.ts";
import { isRunning } from "../../host/processes.ts";
import { findKept, folderFor, type KeptController, kindOf } from "../folder.ts";

export function findLocal(files: ClientFiles, name: string): KeptController | undefined {
  const kept = findKept(files, name);
  return kept && kindOf(kept.manifest.cloud) === "local" ? kept : undefined;
}

/** Undefined unless the daemon is alive and has finished starting. */
export function servingPort(folder: ControllerFolder): number | undefined {
  const state = folder.daemonState();
  return state?.ready && isRunning(state.process) ? (state.port ?? undefined) : undefined;
}

export function recordOf({ folder, manifest }: KeptController, port: number): ControllerRecord {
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
  const further = folderFor(files, name, "local").allMembers().slice(1);
  const addresses = [port, ...further.flatMap((member) => servingPort(member) ?? [])].flatMap(addressesAt);
  // The controller itself tells a client of its members, in its own order.
  const isKnown = (known: readonly string[]): boolean =>
    further.length > 0 ? addresses.every((address) => known.includes(address)) : same(known, addresses);
  if (!record || isKnown(record.addresses)) return false;
  files.saveController(name, { ...record, addresses });
  return true;
}
