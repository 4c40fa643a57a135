/** Works out where a controller may have made things, and which of those places this client can get into. */
import type { Credential, Place } from "../base/cloud-definition.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import { own, type Strings, same } from "../base/records.ts";
import { CloudFiles } from "../client/cloud-files.ts";
import type { ClientFiles, KnownPlace } from "../client/files.ts";
import { placeSettings } from "../clouds/place.ts";
import { openCloud } from "../clouds/registry.ts";
import type { Unmet } from "../protocol/results.ts";
import { clientClouds, findCloud } from "./clouds.ts";

export type NotedPlace = Omit<Place, "credential">;

export interface Reached {
  /** Each is pinned, and no two are the same place. */
  readonly places: readonly Place[];
  readonly unchecked: readonly Unmet[];
}

export function placeFromFiles(files: ClientFiles, known: Omit<KnownPlace, "model">): Place {
  const { name, definition } = findCloud(files, known.cloud, known.region);
  const region = definition.regions.length > 0 ? known.region : undefined;
  const settings = placeSettings(definition, region, known.project ? { project: known.project } : {});
  const credential = credentialFor(files, name, known.credential);
  return { name, type: definition.type, settings, credential };
}

/** The way into a pinned place, by the settings that it was recorded with or else by this client's own. */
export async function reachPinned(files: ClientFiles, noted: NotedPlace, credentialName?: string): Promise<Place> {
  const credential = noted.type === "local" ? null : credentialFor(files, noted.name, credentialName);
  const recorded = { ...noted, credential };
  try {
    return await pinned(recorded);
  } catch (error) {
    if (noted.type === "local" || !own(clientClouds(files), noted.name)) throw error;
    // The cloud has moved, or the record is a hosted controller's, which has its own way to its host's API.
    const { identity, region, project } = noted.settings;
    const ours = placeFromFiles(files, { cloud: noted.name, region, project, credential: credentialName });
    const settings: Strings = { ...ours.settings, ...(identity && { identity }) };
    if (same(settings, noted.settings)) throw error;
    return pinned({ ...ours, settings });
  }
}

/** The places in the controller's note and in this client's models.yaml, leaving out `home`, the controller's own. */
export async function reachOthers(
  files: ClientFiles,
  controller: string,
  noted: readonly NotedPlace[],
  home: NotedPlace | undefined,
): Promise<Reached> {
  const known = files.placesOf(controller).filter(({ cloud }) => cloud !== "local");
  const isHome = ({ type, settings }: NotedPlace): boolean =>
    type === "local" || (settings.identity !== undefined && settings.identity === home?.settings.identity);
  const tries = [
    ...noted
      .filter((place) => !isHome(place))
      .map((place) => {
        const credential = known.find(({ cloud }) => cloud === place.name)?.credential;
        return attempt(place.name, place.settings.project, () => reachPinned(files, place, credential));
      }),
    ...known
      .filter((each) => ![...noted, ...(home ? [home] : [])].some((place) => isSamePlace(each, place)))
      .map((each) => attempt(each.cloud, each.project, () => pinned(placeFromFiles(files, each)))),
  ];
  const places = new Map<string | undefined, Place>();
  const unchecked = new Map<string, Unmet>();
  for (const outcome of await Promise.all(tries)) {
    if ("subject" in outcome) unchecked.set(outcome.subject, outcome);
    else if (!isHome(outcome)) places.set(outcome.settings.identity, outcome);
  }
  return { places: [...places.values()], unchecked: [...unchecked.values()] };
}

/** Resolves to the place, or to why it cannot be checked. */
export async function attempt(
  cloud: string,
  project: string | undefined,
  reach: () => Promise<Place>,
): Promise<Place | Unmet> {
  try {
    return await reach();
  } catch (error) {
    return {
      subject: `cloud "${cloud}"${project ? `, project ${project}` : ""}`,
      reason: `cannot be checked: ${describeError(error)}`,
      next: `make it reachable, with a credential in this client's files`,
    };
  }
}

/** Of two records of one place, the later stays. */
export function distinctPlaces(places: readonly NotedPlace[]): NotedPlace[] {
  return [...new Map(places.map((place) => [`${place.name} ${place.settings.identity}`, place])).values()];
}

function isSamePlace({ cloud, region, project }: KnownPlace, { name, settings }: NotedPlace): boolean {
  return cloud === name && (region ?? settings.region) === settings.region && project === settings.project;
}

async function pinned(place: Place): Promise<Place> {
  const { identity } = await openCloud(place).describe();
  if (identity === (place.settings.identity ?? identity))
    return { ...place, settings: { ...place.settings, identity } };
  const message = `cloud "${place.name}" is now ${identity}, and not ${place.settings.identity}, where the controller worked`;
  throw new GrigriError("conflict", message, {
    hint: "give this client's cloud and credential their earlier endpoint and project",
  });
}

/** Falls back on the default, since a credential may have been replaced under another name. */
function credentialFor(files: ClientFiles, cloud: string, name: string | undefined): Credential | null {
  const store = new CloudFiles(files.folder);
  return (store.credential(cloud, name) ?? store.credential(cloud))?.value ?? null;
}
