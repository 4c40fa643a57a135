/** The parts of the store's replies that grigri reads. */
import * as z from "zod";

const words = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z
    .array(item.nullable())
    .nullish()
    .transform((items) => (items ?? []).filter((each) => each !== null));
}

const kind = z.enum(["charm", "bundle"]);
const revision = z.int().min(0);
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);

/** `channel` is the system's version, as in "24.04". Any part may be "all". */
const base = z.object({ name: z.string(), channel: z.string(), architecture: z.string() });
export type StoreBase = z.output<typeof base>;

const download = z.object({
  url: z.string(),
  size: z.int().min(0),
  "hash-sha-256": sha256,
  "hash-sha-384": words,
});
export type Download = z.output<typeof download>;

const resource = z.object({
  name: z.string(),
  type: z.string(),
  revision,
  filename: words,
  description: words,
  download,
});
export type StoreResource = z.output<typeof resource>;

const fault = z.object({
  code: words,
  message: words,
  extra: z
    .object({
      "default-bases": listOf(base),
      releases: listOf(z.object({ base: base.nullish(), channel: z.string() })),
    })
    .nullish(),
});
export type StoreFault = z.output<typeof fault>;

export const faultsReply = z.object({ "error-list": listOf(fault) });

const entity = z.object({
  type: kind,
  id: z.string(),
  name: z.string(),
  revision,
  download,
  bases: listOf(base),
  resources: listOf(resource),
  "metadata-yaml": words,
  "config-yaml": words,
});
export type Entity = z.output<typeof entity>;
export const entityFields = Object.keys(entity.shape);

export const refreshReply = z.object({
  results: z.tuple([z.union([z.object({ error: fault }), z.object({ charm: entity, "effective-channel": words })])]),
});

const about = z.object({
  summary: words,
  description: words,
  "store-url": words,
  publisher: z.object({ "display-name": words }).nullish(),
  categories: listOf(z.object({ name: z.string() })),
  "contains-charms": listOf(z.object({ name: z.string() })),
});

const release = z.object({
  channel: z.object({ track: z.string(), risk: z.string(), "released-at": words, base: base.nullish() }),
  revision: z.object({
    revision,
    version: words,
    bases: listOf(base),
    download: z.object({ size: z.number() }).nullish(),
    "metadata-yaml": words,
    "config-yaml": words,
  }),
});
export type ChannelRelease = z.output<typeof release>;

const listed = { type: kind, id: z.string(), name: z.string(), result: about };

export const infoReply = z.object({
  ...listed,
  "channel-map": listOf(release),
  "default-release": release.partial().nullish(),
});
export type Info = z.output<typeof infoReply>;

export const findReply = z.object({
  // Null here is no answer, and must not pass for "nothing found".
  results: z.array(
    z.object({
      ...listed,
      "default-release": z.object({ revision: z.object({ version: words, bases: listOf(base) }).nullish() }).nullish(),
    }),
  ),
});
