import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import { refOf } from "../../engine/effect.ts";
import { type ControllerFolder, formatPlacesNote } from "../../host/controller-folder.ts";
import { homeModel, memberMachines } from "../cluster/keeper.ts";
import type { Controller } from "../controller.ts";
import type { ControllerPorts, ControllerSeed } from "../ports.ts";

const copiesMs = 10_000;

/** The note goes where a client can read it while the controller is down: with its instance, or in its folder. */
export function placesNoter(
  folder: ControllerFolder,
  { cloud, hosted }: ControllerSeed,
  running: () => Controller | undefined,
): ControllerPorts["notePlaces"] {
  return async (places, baseline) => {
    if (!hosted) return folder.savePlaces(places);
    // The engine's way in, rather than the seed's: the credential and the address may have changed since.
    const engine = running()?.engine;
    const hosting = engine?.observers.cloud(cloud.name).hosting;
    if (!engine || !hosting) throw new GrigriError("unavailable", "the controller is reloading");
    const note = formatPlacesNote(places, baseline);
    const { world } = engine.state;
    const others = memberMachines(world).flatMap(({ id, purpose, instance }) =>
      id === hosted.mark.machine || purpose !== "controller"
        ? []
        : (homeModel(world)?.attempts.get(instance ?? "") ?? []),
    );
    // Any member may be the only one left, but one that is lost must hold up nothing.
    const copies = Promise.allSettled(others.map((attempt) => hosting.annotate(refOf(attempt), note)));
    await hosting.annotate({ mark: hosted.mark, id: hosted.instanceId }, note);
    await Promise.race([copies, pause(copiesMs, undefined, { ref: false })]);
  };
}
