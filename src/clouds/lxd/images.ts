/** Chooses the image for a base. */
import { GrigriError } from "../../base/errors.ts";
import { own, type Strings } from "../../base/records.ts";
import type { Wanted } from "../cloud.ts";
import { type Api, route, unless } from "./api.ts";
import { isTrue, type Server } from "./server.ts";
import { aliasRecord, imageRecord } from "./shapes.ts";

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

/** Only Ubuntu's server has streams. */
function ubuntuStream(released: string, stream = ""): string {
  if (stream === "" || stream === "released") return released;
  if (stream === "daily") return released.replace("/releases/", "/daily/");
  throw new GrigriError("invalid", `Ubuntu has no image stream "${stream}" for LXD`, {
    hint: 'choose "released" or "daily", or name a server with image-metadata-url',
  });
}

/** Without any password. */
export function shownServer({ server = "" }: Strings): string {
  return server.replace(/\/\/[^/]*@/, "//");
}

function remote(server: string, alias: string): Strings {
  return { type: "image", mode: "pull", protocol: "simplestreams", server, alias };
}

/** An alias names one image, so a server that has both kinds needs a second. */
function localAliasOf(base: string, type: InstanceType): string {
  return `${base.replace("@", "/")}${type === "container" ? "" : "/vm"}`;
}

export function importHint(api: Api, base: string, type: InstanceType): string {
  return `import an image that has cloud-init: ${api.command("image import FILE --alias", localAliasOf(base, type))}`;
}

export async function imageForBase(
  api: Api,
  server: Server,
  { base, settings = {} }: Wanted,
  type: InstanceType,
): Promise<Image> {
  const [os, version = ""] = base.split("@");
  const alias = `${os}/${version}`;
  const localAlias = localAliasOf(base, type);
  for (const candidate of new Set([localAlias, alias])) {
    const fingerprint = await resolveAlias(api, candidate, type);
    if (fingerprint) return { source: { type: "image", fingerprint } };
  }
  const { images, ubuntu } = publicServers(server);
  const mirror = settings["image-metadata-url"];
  const importIt = importHint(api, base, type);
  if (!mirror && isTrue(settings["image-metadata-defaults-disabled"])) {
    throw new GrigriError("not-found", `${api.transport.name} has no image "${localAlias}"`, {
      hint: `the model's settings rule out the public image servers: name another, or ${importIt}`,
    });
  }
  // On the general server, only the "cloud" variants have cloud-init.
  const source =
    os === "ubuntu" && ubuntu
      ? remote(mirror || ubuntuStream(ubuntu, settings["image-stream"]), version)
      : remote(mirror || images, `${alias}/cloud`);
  const hint = `the server has no image "${localAlias}", and so asked ${shownServer(source)} for "${source.alias}"; check the base and the server's way to the internet, or ${importIt}`;
  return { source, hint };
}

/** `id` is a local alias or fingerprint, or `REMOTE:ALIAS` on a public server. */
export async function imageForId(api: Api, server: Server, id: string, type: InstanceType): Promise<Image> {
  const [, name = "", alias = ""] = /^(\w+):(.+)$/.exec(id) ?? [];
  const url = own(publicServers(server), name);
  if (url)
    return { source: remote(url, alias), hint: `check that "${api.client} image info ${id}" works on the server` };
  const byFingerprint = async (): Promise<string | undefined> => {
    if (!/^[0-9a-f]{12,64}$/.test(id)) return undefined;
    const image = await api.get(imageRecord, `read image ${id}`, route`/1.0/images/${id}`).catch(unless(404));
    return image?.type === type ? image.fingerprint : undefined;
  };
  const fingerprint = (await resolveAlias(api, id, type)) ?? (await byFingerprint());
  if (fingerprint) return { source: { type: "image", fingerprint } };
  throw new GrigriError("not-found", `${api.transport.name} has no ${type} image "${id}"`, {
    hint: `give image-id an alias or a fingerprint from "${api.command("image list")}"`,
  });
}

async function resolveAlias(api: Api, alias: string, type: InstanceType): Promise<string | undefined> {
  const found = await api
    .get(aliasRecord, `look up image "${alias}"`, route`/1.0/images/aliases/${alias}`)
    .catch(unless(404));
  return found?.type === type ? found.target : undefined;
}
