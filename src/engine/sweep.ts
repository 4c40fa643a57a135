/**
 * Removes all that carries a controller's mark, with no controller and no records: the marks are the record, so an
 * interrupted sweep is finished by another. Each model found is torn down by the planners that a controller uses.
 */
import type { Place } from "../base/cloud-definition.ts";
import { asGrigriError, describeError, hasCode, type Problem } from "../base/errors.ts";
import type { CloudFacts } from "../base/instances.ts";
import { sleep } from "../base/ports.ts";
import { storageUndecided } from "../base/volumes.ts";
import type { Reason } from "../plan/explain.ts";
import { failuresToReport } from "../plan/sighting.ts";
import { isOurVolume } from "../plan/volume.ts";
import { ClientEngine, type ClientPorts } from "./client-engine.ts";
import type { Journal } from "./journal.ts";
import { readVolumes } from "./readings.ts";
import { isController, Sweeper } from "./sweeper.ts";

const retryMs = 1000;

export interface SweepOptions extends ClientPorts {
  readonly controller: string;
  readonly places: readonly Place[];
  /** Stop the controller and sweep the rest, but leave its instance. */
  readonly keepController?: boolean | undefined;
  /** The controller has no models and makes nothing, so it may be removed even if its cloud cannot stop it. */
  readonly isEmptied?: boolean | undefined;
  /** What becomes of volumes. Without it, a sweep that finds any rejects as `has-storage`, having changed nothing. */
  readonly storage?: "destroy" | "release" | undefined;
}

export type Swept = Readonly<{ leftovers: readonly Reason[]; notes: readonly string[] }>;

const forgetful: Journal = { load: async () => [], find: async () => [], commit: async () => {}, close() {} };

/** A place that cannot be read is passed over: the sweep will not take it for empty. */
export async function refuseIfVolumes({
  controller,
  places,
  openCloud,
}: Pick<SweepOptions, "controller" | "places" | "openCloud">): Promise<void> {
  const problems: Problem[] = [];
  for (const place of places) {
    const found = await readVolumes(openCloud(place), controller).catch(() => undefined);
    for (const { name, mark } of [...(found?.volumes.values() ?? [])].flat().filter(isOurVolume))
      problems.push({ message: `storage ${mark.storage}, in volume ${name} on cloud "${place.name}"` });
  }
  if (problems.length > 0) throw storageUndecided(problems);
}

export async function sweep(options: SweepOptions): Promise<Swept> {
  const { controller } = options;
  const leftovers: Reason[] = [];
  const described: { place: Place; facts: CloudFacts }[] = [];
  const unstopped = new Set<string>();
  if (!options.storage) await refuseIfVolumes(options);
  for (const place of options.places) {
    const failure = await insist(options, place, "stopping any controller there", async () => {
      for (const note of await stopControllers(options, place)) unstopped.add(note);
      // Not every cloud of a type has volumes or a firewall.
      described.push({ place, facts: await options.openCloud(place).describe() });
    });
    if (failure) leftovers.push(failure);
  }
  const places = described.map(({ place }) => place);
  // Opened only now, so that the clouds' settling times count from when nothing more could be asked of them.
  const client = await ClientEngine.open(options, forgetful, controller, described);
  const sweeper = new Sweeper(client, options, places, options.storage === "destroy" ? "remove" : options.storage);
  try {
    leftovers.push(...(await client.until(() => sweeper.pending())));
    if (leftovers.length > 0 || options.keepController) return { leftovers, notes: sweeper.notes() };
    sweeper.condemnControllers();
    leftovers.push(...(await client.until(() => sweeper.pending())));
  } finally {
    sweeper.stop();
    await client.stop();
  }
  for (const place of leftovers.length === 0 ? places : []) {
    const failure = await insist(options, place, "removing what the machines shared", () =>
      options.openCloud(place).removeShared({ controller }),
    );
    if (failure) leftovers.push(failure);
  }
  return { leftovers, notes: [...sweeper.notes(), ...unstopped] };
}

/** Resolves to a note on each that is left running. */
async function stopControllers({ openCloud, controller, isEmptied }: SweepOptions, place: Place): Promise<string[]> {
  const cloud = openCloud(place);
  const notes: string[] = [];
  for (const instance of await cloud.list(controller)) {
    if (!isController(instance) || instance.mark.controller !== controller || instance.state !== "running") continue;
    await cloud.stop(instance).catch((error) => {
      if (!isEmptied || !hasCode(error, "unsupported")) throw error;
      notes.push(`${error.message}; it is still running, so switch it off by hand`);
    });
  }
  return notes;
}

/** Tries a few times, and resolves to the last failure if none succeeds. */
async function insist(
  options: SweepOptions,
  place: Place,
  doing: string,
  call: () => Promise<void>,
): Promise<Reason | undefined> {
  const subject = `cloud "${place.name}"`;
  options.progress([{ subject, reason: doing }]);
  for (let tries = 1; ; tries++) {
    try {
      await call();
      return undefined;
    } catch (error) {
      const failure = {
        subject,
        reason: `${doing} failed: ${describeError(error)}`,
        next: asGrigriError(error).hint ?? "check the cloud and its credential",
      };
      if (tries === failuresToReport) return failure;
      options.progress([failure]);
      await sleep(options.clock, retryMs);
    }
  }
}
