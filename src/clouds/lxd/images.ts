/** Chooses the image for a base. */
import { GrigriError } from "../../base/errors.ts";
import { own, type Strings } from "../../base/records.ts";
import { type Api, route, unless } from "./api.ts";
import type { Server } from "./server.ts";

export type InstanceType = "container" | "virtual-machine";

export interface Image {
  /** As a create takes it. */
  readonly source: Strings;
  /** What to do if it cannot be downloaded. Absent for an image that the server has. */
  readonly hint?: string;
}

/** By the names that the servers' own clients give them. Ubuntu's lists no images for Incus. */
function publicServers({ isIncus }: Server): Strings & { images: string } {
  if (isIncus) return { images: "https://images.linuxcontainers.org" };
  return { images: "https://images.lxd.canonical.com", ubuntu: "https://cloud-images.ubuntu.com/releases/" };
}

function remote(server: string, alias: string): Strings {
  return { type: "image", mode: "pull", protocol: "simplestreams", server, alias };
}

export async function imageForBase(api: Api, server: Server, base: string, type: InstanceType): Promise<Image> {
  const [os, version = ""] = base.split("@");
  const alias = `${os}/${version}`;
  // An alias names one image, so a server that has both kinds needs a second.
  const localAlias = type === "container" ? alias : `${alias}/vm`;
  for (const candidate of new Set([localAlias, alias])) {
    const fingerprint = await resolveAlias(api, candidate, type);
    if (fingerprint) return { source: { type: "image", fingerprint } };
  }
  const { images, ubuntu } = publicServers(server);
  // On the general server, only the "cloud" variants have cloud-init.
  const source = os === "ubuntu" && ubuntu ? remote(ubuntu, version) : remote(images, `${alias}/cloud`);
  const hint = `the server has no image "${localAlias}", and so asked ${source.server} for "${source.alias}"; check the base and the server's way to the internet, or import an image that has cloud-init: lxc image import FILE --alias ${localAlias}`;
  return { source, hint };
}

/** `id` is a local alias or fingerprint, or `REMOTE:ALIAS` on a public server. */
export async function imageForId(api: Api, server: Server, id: string, type: InstanceType): Promise<Image> {
  const [, name = "", alias = ""] = /^(\w+):(.+)$/.exec(id) ?? [];
  const url = own(publicServers(server), name);
  if (url) return { source: remote(url, alias), hint: `check that "lxc image info ${id}" works on the server` };
  const byFingerprint = async (): Promise<string | undefined> => {
    if (!/^[0-9a-f]{12,64}$/.test(id)) return undefined;
    const image = await api
      .get<{ fingerprint: string; type: string }>(`read image ${id}`, route`/1.0/images/${id}`)
      .catch(unless(404));
    return image?.type === type ? image.fingerprint : undefined;
  };
  const fingerprint = (await resolveAlias(api, id, type)) ?? (await byFingerprint());
  if (fingerprint) return { source: { type: "image", fingerprint } };
  throw new GrigriError("not-found", `${api.transport.name} has no ${type} image "${id}"`, {
    hint: `give image-id an alias or a fingerprint from "lxc image list --project ${api.project}"`,
  });
}

async function resolveAlias(api: Api, alias: string, type: InstanceType): Promise<string | undefined> {
  const found = await api
    .get<{ target: string; type: string }>(`look up image "${alias}"`, route`/1.0/images/aliases/${alias}`)
    .catch(unless(404));
  return found?.type === type ? found.target : undefined;
}
