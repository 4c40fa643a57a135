/** Chooses the image for a base. Pure. */
import { GrigriError } from "../../base/errors.ts";
import { own, type Strings } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { ImageRecord } from "./shapes.ts";

export interface ImageWanted {
  readonly base: string;
  readonly architecture: string;
  /** The architecture of an image that does not say. */
  readonly usual: string;
  readonly project: string;
}

const architectures: Strings = { x86_64: "amd64", aarch64: "arm64", ppc64le: "ppc64el" };
const codeNames = "bionic focal jammy noble resolute buster bullseye bookworm trixie";
/** What the name of an unaltered image may hold, besides its system, version, architecture and date. */
const plainWords = `${codeNames} auto sync server cloud cloudimg generic genericcloud linux lts latest disk1 img qcow2 raw`;

/** The name's words besides the system and version, or undefined if it lacks either. */
function otherWords({ name }: ImageRecord, os: string, version: string): string[] | undefined {
  const words: string[] = (name ?? "").toLowerCase().match(/x86_64|\d+(\.\d+)+|[a-z\d]+/g) ?? [];
  const isVersion = (word: string): boolean => word === version || word.startsWith(`${version}.`);
  if (!words.includes(os) || !words.some(isVersion)) return undefined;
  return words.filter((word) => word !== os && !isVersion(word));
}

/** A snapshot inherits its image's labels, and an installer, a kernel or a RAM disk is labelled as its system is. */
function isFreshDisk({ instance_uuid, block_device_mapping, disk_format }: ImageRecord): boolean {
  return !instance_uuid && !block_device_mapping && !["iso", "aki", "ari"].includes(disk_format ?? "");
}

export function imageForBase(images: readonly ImageRecord[], wanted: ImageWanted): ImageRecord {
  const { base, architecture, usual, project } = wanted;
  const [os = "", version = ""] = base.split("@");
  const isArchitecture = (word: string): boolean => (own(architectures, word) ?? word) === architecture;
  const isPlain = (word: string): boolean =>
    plainWords.split(" ").includes(word) || /^[\d.]+$/.test(word) || isArchitecture(word);
  const score = (image: ImageRecord): number => {
    const { os_distro: distro, os_version: release } = image;
    if ((distro && distro.toLowerCase() !== os) || (release && `${release}.`.indexOf(`${version}.`) !== 0)) return 0;
    return 2 * Number(Boolean(distro && release)) + Number(otherWords(image, os, version)?.every(isPlain) ?? false);
  };
  const architectureOf = (image: ImageRecord): string =>
    image.hw_architecture ??
    image.architecture ??
    /arm64|aarch64|ppc64(el|le)|s390x|riscv64|amd64|x86_64/.exec(image.name ?? "")?.[0] ??
    usual;
  // Any project can share an image under any name.
  const [best] = images
    .filter((image) => image.status === "active" && isFreshDisk(image))
    .filter((image) => image.visibility === "public" || image.owner === project)
    .filter((image) => score(image) > 0 && isArchitecture(architectureOf(image)))
    .sort(
      (a, b) => score(b) - score(a) || Date.parse(b.created_at) - Date.parse(a.created_at) || (a.id < b.id ? -1 : 1),
    );
  if (best) return best;
  throw new GrigriError("not-found", `the cloud has no ${architecture} image for ${base}`, {
    hint: `choose one from "openstack image list" with the constraint image-id, or label one: openstack image set --os-distro ${os} --os-version ${version} IMAGE`,
  });
}

/** `wanted` is an id, or a name that only one image has. */
export function imageForId(images: readonly ImageRecord[], wanted: string): ImageRecord {
  const found = images.filter(({ id, name }) => id === wanted || name === wanted);
  const [image] = found;
  if (!image) {
    const names = images.map(({ id, name }) => name ?? id);
    throw notFound("image", wanted, names);
  }
  if (found.length > 1) {
    throw new GrigriError("invalid", `${found.length} images are named "${wanted}"`, {
      hint: `give image-id one of their ids: ${found.map(({ id }) => id).join(", ")}`,
    });
  }
  if (image.status !== "active")
    throw new GrigriError("unavailable", `image "${wanted}" is ${image.status}, not active`);
  return image;
}
