/**
 * The folder that the bootstrapping client keeps for each controller. A local controller lives in it. For a hosted one
 * it is the journal from which a bootstrap or a teardown is resumed.
 */
import { resolve } from "node:path";
import type { ClientFiles } from "../client/files.ts";
import { ControllerFolder, type Manifest } from "../host/controller-folder.ts";

export const controllerKinds = ["local", "hosted"] as const;
export type ControllerKind = (typeof controllerKinds)[number];

export interface KeptController {
  readonly folder: ControllerFolder;
  readonly manifest: Manifest;
}

/** The name becomes a folder's, and stands before the colon in `controller:model`. */
export function isControllerName(name: string): boolean {
  return /^[A-Za-z0-9][\w.-]{0,62}$/.test(name);
}

export function kindOf(cloud: { readonly type: string }): ControllerKind {
  return cloud.type === "local" ? "local" : "hosted";
}

export function folderFor(files: ClientFiles, name: string, kind: ControllerKind): ControllerFolder {
  return new ControllerFolder(resolve(files.folder, kind, name));
}

/** Finds one whose bootstrap or teardown was cut short too, though the client files do not list it. */
export function findKept(files: ClientFiles, name: string): KeptController | undefined {
  if (!isControllerName(name)) return undefined;
  for (const kind of controllerKinds) {
    const folder = folderFor(files, name, kind);
    const manifest = folder.manifest();
    // On a file system that ignores case, the folder may be another name's.
    if (manifest?.name !== name) continue;
    if ((files.controller(name)?.uuid ?? manifest.uuid) === manifest.uuid) return { folder, manifest };
  }
  return undefined;
}
