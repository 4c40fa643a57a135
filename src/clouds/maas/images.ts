/** MAAS's boot resources: which of them a base means, and whether it is ready. */
import { GrigriError } from "../../base/errors.ts";
import { baseOfSeries, isSeries } from "../../charm/base.ts";
import { flag } from "../shape.ts";
import type { Api } from "./api.ts";
import { advice } from "./faults.ts";
import { type ImageRecord, imageRecord } from "./shapes.ts";

/** Without the part that names a kernel or a platform. */
export function architectureOf({ architecture }: Readonly<{ architecture: string | null }>): string {
  return architecture?.split("/")[0] ?? "";
}

/** `ubuntu/jammy` is `ubuntu@22.04`. A custom image or a boot loader is no base. */
function baseOf({ name }: ImageRecord): string | undefined {
  const series = /^(?:ubuntu|centos)\/(\w+)$/.exec(name)?.[1]?.replace(/^centos70$/, "centos7") ?? "";
  return isSeries(series) ? baseOfSeries(series) : undefined;
}

export function listImages(api: Api): Promise<ImageRecord[]> {
  return api.list(imageRecord, { doing: "list MAAS's images", path: ["boot-resources"] });
}

/** The first is that of a machine whose constraints name none. */
export function architecturesOf(images: readonly ImageRecord[], chosen: string | undefined): [string, ...string[]] {
  const present = [...new Set(images.filter(baseOf).map(architectureOf))].sort();
  const first = chosen || (present.includes("amd64") ? "amd64" : (present[0] ?? "amd64"));
  return [first, ...present.filter((each) => each !== first)];
}

export type WantedImage = Readonly<{ base: string; architecture: string; id: string | null | undefined }>;

/** Resolves to its name, as `distro_series` takes it. */
export async function findImage(api: Api, images: readonly ImageRecord[], wanted: WantedImage): Promise<string> {
  const { base, architecture, id } = wanted;
  const isWanted = (image: ImageRecord): boolean =>
    id ? [image.name, `custom/${image.name}`, image.name.split("/")[1]].includes(id) : baseOf(image) === base;
  const what = `${id ? `"${id}"` : `of ${base}`} for ${architecture}`;
  // There is one for each kernel.
  const listed = images.filter((image) => architectureOf(image) === architecture && isWanted(image));
  for (const { id: number, name } of listed) {
    const { sets = {} } = await api.json(imageRecord, {
      doing: `read image ${name}`,
      path: ["boot-resources", number],
    });
    if (Object.values(sets).some(({ complete }) => complete)) return name.includes("/") ? name : `custom/${name}`;
  }
  const importing = { doing: "ask whether MAAS is importing images", path: ["boot-resources"], op: "is_importing" };
  const isImporting = await api.json(flag, importing).catch(() => false);
  const names = images.flatMap((image) => {
    const name = id ? image.name : baseOf(image);
    return name && !listed.includes(image) ? [`${name} (${id ? "" : `${image.name}, `}${architectureOf(image)})`] : [];
  });
  const state = listed.length > 0 ? `MAAS's image ${what} is not complete` : `MAAS has no image ${what}`;
  throw new GrigriError("not-found", `${state}${isImporting ? ", and an import is under way" : ""}`, {
    hint: `${advice.image}${names.length > 0 ? `, or choose one that it has: ${[...new Set(names)].join(", ")}` : ""}`,
  });
}
