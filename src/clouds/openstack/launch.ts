/** Works out what a spec needs from the cloud. Changes nothing. */
import { notFound } from "../../base/suggest.ts";
import type { InstanceSpec } from "../cloud.ts";
import { loose } from "../shape.ts";
import type { Api } from "./api.ts";
import { readZones } from "./facts.ts";
import { chooseFlavor } from "./flavors.ts";
import { imageForBase, imageForId } from "./images.ts";
import { chooseNetworks, type Networks } from "./networks.ts";
import type { Needs } from "./quota.ts";
import { type FlavorRecord, flavorRecord, type ImageRecord, imageRecord } from "./shapes.ts";

export type Wanted = Pick<InstanceSpec, "base" | "constraints" | "settings" | "zone">;

export interface Launch extends Networks {
  readonly image: ImageRecord;
  readonly flavor: FlavorRecord;
  readonly zone: string | undefined;
}

export async function planLaunch(api: Api, wanted: Wanted, usualArchitecture: string): Promise<Launch> {
  const { constraints, settings = {} } = wanted;
  const [image, flavors, networks, zone] = await Promise.all([
    chooseImage(api, wanted, usualArchitecture),
    listFlavors(api),
    chooseNetworks(api, settings, constraints["allocate-public-ip"] === true),
    chooseZone(api, wanted),
  ]);
  return { ...networks, image, flavor: chooseFlavor(flavors, constraints, image), zone };
}

export function listFlavors(api: Api): Promise<FlavorRecord[]> {
  return api.list("flavors", flavorRecord, { doing: "list the flavors", service: "nova", path: ["flavors", "detail"] });
}

export async function chooseImage(api: Api, { base, constraints }: Wanted, usual: string): Promise<ImageRecord> {
  const call = { doing: "list the images", service: "glance", path: ["images"] } as const;
  const id = constraints["image-id"];
  if (id && /^[\da-f-]{36}$/.test(id)) {
    // Hidden and community images are in no list. If this fails, the list says why.
    const reply = await api.send({ ...call, path: ["images", id] }).catch(() => undefined);
    const image = loose(imageRecord, undefined)(reply?.body);
    if (image?.id === id) return imageForId([image], id);
  }
  const images = await api.list("images", imageRecord, { ...call, query: { limit: "1000" } });
  if (id) return imageForId(images, id);
  return imageForBase(images, {
    base,
    architecture: constraints.arch ?? usual,
    usual,
    project: (await api.session()).project,
  });
}

export async function chooseZone(api: Api, { zone, constraints }: Wanted): Promise<string | undefined> {
  const choices = zone === undefined ? (constraints.zones ?? []) : [zone];
  const [first] = choices;
  if (first === undefined) return undefined;
  const zones = await readZones(api, "nova");
  const chosen = choices.find((each) => zones.includes(each));
  if (chosen === undefined) throw notFound("zone", first, zones);
  return chosen;
}

export function novaNeeds({ flavor }: Pick<Launch, "flavor">): Needs {
  return { instances: 1, cores: flavor.vcpus, ram: flavor.ram };
}
