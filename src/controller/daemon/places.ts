import { GrigriError } from "../../base/errors.ts";
import { type ControllerFolder, formatPlacesNote } from "../../host/controller-folder.ts";
import type { Controller } from "../controller.ts";
import type { ControllerPorts, ControllerSeed } from "../ports.ts";

/** The note goes where a client can read it while the controller is down: with its instance, or in its folder. */
export function placesNoter(
  folder: ControllerFolder,
  { cloud, hosted }: ControllerSeed,
  running: () => Controller | undefined,
): ControllerPorts["notePlaces"] {
  return async (places, baseline) => {
    if (!hosted) return folder.savePlaces(places);
    // The engine's way in, rather than the seed's: the credential and the address may have changed since.
    const hosting = running()?.engine.observers.cloud(cloud.name).hosting;
    if (!hosting) throw new GrigriError("unavailable", "the controller is reloading");
    await hosting.annotate({ mark: hosted.mark, id: hosted.instanceId }, formatPlacesNote(places, baseline));
  };
}
