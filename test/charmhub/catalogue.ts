/** What the stand-in store holds, and how Charmhub's API describes it. */
import { createHash } from "node:crypto";
import { parse } from "yaml";
import { zipOf } from "../support/zip.ts";

const risks = ["stable", "candidate", "beta", "edge"];
const releasedAt = "2025-03-04T05:06:07.000000+00:00";

export interface Upload {
  readonly name: string;
  /** As in `zipOf`. With `bundle.yaml` it is a bundle; a charm with no `metadata.yaml` is given one. */
  readonly files?: Readonly<Record<string, string | { text: string; mode: number }>>;
  /** Served in place of a zip of `files`, which then only describe it. */
  readonly archive?: Buffer;
  /** By default, the next. */
  readonly revision?: number;
  /** By default, latest/stable. */
  readonly channels?: readonly string[];
  /** By default, ubuntu@24.04. */
  readonly bases?: readonly string[];
  /** By default, all. */
  readonly architectures?: readonly string[];
  /** The content of each resource's next revision, or the number of an earlier one. */
  readonly resources?: Readonly<Record<string, string | number>>;
  readonly defaultTrack?: string;
  readonly publisher?: string;
  readonly categories?: readonly string[];
}

export type Base = Readonly<{ name: string; channel: string; architecture: string }>;
type Download = Readonly<{ url: string; size: number; "hash-sha-256": string; "hash-sha-384": string }>;
export type Resource = Readonly<{ name: string; revision: number; download: Download }> & Record<string, unknown>;
export type Revision = Readonly<{ revision: number; bases: Base[]; download: Download }> & Record<string, unknown>;
export type Release = Readonly<{ channel: string; base: Base; revision: Revision; resources: Resource[] }>;

export interface Package {
  readonly type: "charm" | "bundle";
  readonly id: string;
  readonly name: string;
  result: Record<string, unknown>;
  defaultTrack: string;
  readonly revisions: Revision[];
  readonly resources: Resource[];
  /** The newest first. */
  releases: Release[];
}

const digest = (algorithm: string, content: string | Buffer): string =>
  createHash(algorithm).update(content).digest("hex");

export class Catalogue {
  readonly packages = new Map<string, Package>();
  /** By the last part of the download's address. */
  readonly blobs = new Map<string, Buffer>();
  url = "";

  /** Uploads a revision and releases it. Resolves to its number. */
  async publish(upload: Upload): Promise<number> {
    const { name, channels = ["latest/stable"], architectures = ["all"] } = upload;
    const type = upload.files?.["bundle.yaml"] ? "bundle" : "charm";
    const files = { ...(type === "charm" && { "metadata.yaml": `name: ${name}\n` }), ...upload.files };
    const metadata = parse(`${files["metadata.yaml"] ?? files["bundle.yaml"]}`, { merge: true, uniqueKeys: false });
    const id = digest("md5", name);
    const fresh: Package = {
      type,
      id,
      name,
      result: {},
      defaultTrack: "latest",
      revisions: [],
      resources: [],
      releases: [],
    };
    const held = this.packages.get(name) ?? fresh;
    this.packages.set(name, held);
    held.defaultTrack = upload.defaultTrack ?? held.defaultTrack;
    held.result = {
      summary: metadata.summary ?? "",
      description: metadata.description ?? "",
      publisher: { "display-name": upload.publisher ?? "Stand-in Charmers" },
      categories: (upload.categories ?? []).map((category) => ({ name: category, featured: false })),
      "store-url": `${this.url}/${name}`,
      "contains-charms": Object.values<{ charm: string }>(metadata.applications ?? {}).map(({ charm }) => ({
        name: charm,
        "package-id": digest("md5", `${charm}`),
        "store-url": `${this.url}/${charm}`,
      })),
    };
    const number = upload.revision ?? Math.max(0, ...held.revisions.map((each) => each.revision)) + 1;
    const bases = (upload.bases ?? [type === "bundle" ? "all@all" : "ubuntu@24.04"]).flatMap((base) => {
      const [system = "", channel = ""] = base.split("@");
      return architectures.map((architecture) => ({ name: system, channel, architecture }));
    });
    const archive = upload.archive ?? (await zipOf(Object.entries({ version: `${number}\n`, ...files })));
    const revision = {
      revision: number,
      version: `${number}`,
      "created-at": releasedAt,
      bases,
      download: this.#keep(`${id}_${number}.${type}`, archive),
      "metadata-yaml": files["metadata.yaml"] ?? "",
      "config-yaml": files["config.yaml"] ?? "",
    };
    held.revisions.push(revision);
    const resources = Object.entries(upload.resources ?? {}).map(([key, content]) =>
      this.#resource(held, key, content, metadata.resources?.[key]),
    );
    const releases = channels.flatMap((each) =>
      bases.map((base) => ({ channel: fullChannel(each, "latest"), base, revision, resources })),
    );
    const place = ({ channel, base }: Release): string => JSON.stringify([channel, base]);
    held.releases = [...releases, ...held.releases.filter((old) => !releases.map(place).includes(place(old)))];
    return number;
  }

  #resource(held: Package, name: string, content: string | number, declared?: Record<string, string>): Resource {
    const earlier = held.resources.filter((each) => each.name === name);
    const known = earlier.find((each) => each.revision === content);
    if (known) return known;
    const revision = typeof content === "number" ? content : earlier.length + 1;
    const download = this.#keep(
      `${held.id}.${name}_${revision}`,
      Buffer.from(typeof content === "number" ? "" : content),
    );
    const { type = "file", filename = "", description = "" } = declared ?? {};
    const resource = { name, revision, type, filename, description, download, "created-at": releasedAt };
    held.resources.push(resource);
    return resource;
  }

  #keep(name: string, content: Buffer): Download {
    this.blobs.set(name, content);
    return {
      url: `${this.url}/api/v1/charms/download/${name}`,
      size: content.length,
      "hash-sha-256": digest("sha256", content),
      "hash-sha-384": digest("sha384", content),
    };
  }
}

function fullChannel(channel: string, defaultTrack: string): string {
  if (risks.includes(channel.split("/")[0] ?? "")) return `${defaultTrack}/${channel}`;
  return channel.includes("/") ? channel : `${channel}/stable`;
}

/** The releases that a channel gives, best first: its own, and then those of each safer risk. */
export function releasesIn({ releases, defaultTrack }: Package, channel: string): Release[] {
  const full = fullChannel(channel, defaultTrack);
  const [track, risk = "", branch] = full.split("/");
  const followed = risks.slice(0, risks.indexOf(risk) + 1).map((each) => `${track}/${each}`);
  return (branch ? [full] : followed.reverse()).flatMap((each) => releases.filter((it) => it.channel === each));
}

/** The store leaves the track "latest" out of a channel's name. */
export function channelName({ channel }: Release): string {
  return channel.replace(/^latest\//, "");
}

export function describeRelease(release: Release): Record<string, unknown> {
  const [track, risk] = release.channel.split("/");
  const channel = { name: channelName(release), track, risk, base: release.base, "released-at": releasedAt };
  return { channel, revision: release.revision, resources: release.resources };
}
