import { GrigriError } from "../../base/errors.ts";
import { openCloud } from "../../clouds/registry.ts";
import type { ControllerFolder, PlacesNote } from "../../host/controller-folder.ts";
import { writeDurably } from "../../host/files.ts";
import type { ControllerPorts, ControllerSeed } from "../ports.ts";

/** The note goes where a client can read it while the controller is down: with its instance, or in its folder. */
export function placesNoter(
  folder: ControllerFolder,
  { cloud, hosted }: ControllerSeed,
): ControllerPorts["notePlaces"] {
  return async (places) => {
    // Named one by one, so that a credential cannot slip in.
    const listed = places.map(({ name, type, settings }) => ({ name, type, settings }));
    const note = JSON.stringify({ version: 1, places: listed } satisfies PlacesNote);
    if (!hosted) return writeDurably(folder.path("places"), note);
    const { hosting } = openCloud({ ...cloud, credential: hosted.credential?.value ?? null });
    if (!hosting) throw new GrigriError("unsupported", `cloud "${cloud.name}" cannot hold a controller`);
    await hosting.annotate({ mark: hosted.mark, id: hosted.instanceId }, note);
  };
}
