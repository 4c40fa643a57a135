/** Chooses the flavor for a set of constraints. Pure. */
import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import type { Constraints } from "../../charm/constraints.ts";
import type { FlavorRecord, ImageRecord } from "./shapes.ts";

/** With no `mem`, a flavor that has less is the last resort: the stock `m1.tiny` cannot run most charms. */
const comfortableMiB = 1024;

type Minima = Pick<ImageRecord, "min_ram" | "min_disk">;

export function chooseFlavor(all: readonly FlavorRecord[], constraints: Constraints, image: Minima): FlavorRecord {
  const { mem, "instance-type": named } = constraints;
  const flavors = all.filter((flavor) => !flavor["OS-FLV-DISABLED:disabled"]);
  let left = named ? flavors.filter(({ id, name }) => name === named || id === named) : flavors;
  if (named && left.length === 0) {
    const names = flavors.map(({ name }) => name);
    throw notFound("flavor", named, names);
  }
  const met: string[] = [];
  for (const { need, measure, least } of needsOf(constraints, image)) {
    const [nearest] = left.toSorted((a, b) => measure(b) - measure(a) || bySize(a, b));
    if (nearest && measure(nearest) < least) {
      const among = met.length > 0 ? `of the flavors with ${met.join(" and ")}, ` : "";
      throw new GrigriError("not-found", `${named ? `flavor "${named}" lacks` : "no flavor has"} ${need}`, {
        detail: `${named ? "it has" : `${among}the nearest is ${nearest.name}, with`} ${sizeOf(nearest)}`,
        hint: 'change the constraints to suit one in "openstack flavor list"',
      });
    }
    left = left.filter((flavor) => measure(flavor) >= least);
    met.push(need);
  }
  const drawbacks = ({ ram, disk }: FlavorRecord): number => 2 * Number(!disk) + Number(!mem && ram < comfortableMiB);
  const [best] = left.toSorted((a, b) => drawbacks(a) - drawbacks(b) || bySize(a, b));
  if (best) return best;
  throw new GrigriError("not-found", "the project has no flavor", { hint: "ask the cloud's operator for one" });
}

/** In the order in which they narrow the flavors down. */
function needsOf(
  constraints: Constraints,
  image: Minima,
): { need: string; least: number; measure(flavor: FlavorRecord): number }[] {
  const [cores, mem] = [constraints.cores ?? 0, constraints.mem ?? 0];
  const [imageRam, imageDisk] = [image.min_ram ?? 0, image.min_disk ?? 0];
  const ram = (flavor: FlavorRecord): number => flavor.ram;
  const gibibytes = Math.ceil((constraints["root-disk"] ?? 0) / 1024);
  return [
    { need: `cores=${cores}`, least: cores, measure: ({ vcpus }: FlavorRecord) => vcpus },
    { need: `mem=${mem}M`, least: mem, measure: ram },
    { need: `root-disk=${gibibytes}G`, least: gibibytes, measure: ({ disk }: FlavorRecord) => disk },
    { need: `the ${imageRam}M of memory that the image needs`, least: imageRam, measure: ram },
    // A disk of 0 means one of the image's own size, which most clouds allow only with a root volume.
    {
      need: `the ${imageDisk}G of disk that the image needs`,
      least: imageDisk,
      measure: ({ disk }: FlavorRecord) => disk || imageDisk,
    },
  ].filter(({ least }) => least > 0);
}

function bySize(a: FlavorRecord, b: FlavorRecord): number {
  return a.ram - b.ram || a.vcpus - b.vcpus || a.disk - b.disk || (a.name < b.name ? -1 : 1);
}

function sizeOf({ vcpus, ram, disk }: Pick<FlavorRecord, "vcpus" | "ram" | "disk">): string {
  return [`cores=${vcpus}`, ram && `mem=${ram}M`, disk && `root-disk=${disk}G`].filter(Boolean).join(" ");
}
