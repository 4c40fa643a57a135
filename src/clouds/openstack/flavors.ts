/** Chooses the flavor for a set of constraints. Pure. */
import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import type { Constraints } from "../../charm/constraints.ts";
import type { FlavorRecord, ImageRecord } from "./shapes.ts";

/** With no `mem`, a flavor that has less is the last resort: the stock `m1.tiny` cannot run most charms. */
const comfortableMiB = 1024;

export function chooseFlavor(all: readonly FlavorRecord[], constraints: Constraints, image: ImageRecord): FlavorRecord {
  const { cores, mem, "root-disk": rootDisk, "instance-type": named } = constraints;
  const flavors = all.filter((flavor) => !flavor["OS-FLV-DISABLED:disabled"]);
  const candidates = named ? flavors.filter(({ id, name }) => name === named || id === named) : flavors;
  if (named && candidates.length === 0) {
    const names = flavors.map(({ name }) => name);
    throw notFound("flavor", named, names);
  }
  const least = {
    vcpus: cores ?? 1,
    ram: Math.max(mem ?? 0, image.min_ram ?? 0),
    disk: Math.max(Math.ceil((rootDisk ?? 0) / 1024), image.min_disk ?? 0),
  };
  // A disk of 0 means one of the image's own size, which most clouds allow only with a root volume.
  const fitting = candidates.filter(
    ({ vcpus, ram, disk }) => vcpus >= least.vcpus && ram >= least.ram && (disk >= least.disk || (!disk && !rootDisk)),
  );
  const drawbacks = ({ ram, disk }: FlavorRecord): number => 2 * Number(!disk) + Number(!mem && ram < comfortableMiB);
  const [best] = fitting.sort((a, b) => drawbacks(a) - drawbacks(b) || bySize(a, b));
  if (best) return best;
  const largest = candidates.toSorted(bySize).at(-1);
  throw new GrigriError("not-found", `${named ? `flavor "${named}" lacks` : "no flavor has"} ${sizeOf(least)}`, {
    detail: largest && `${named ? "it has" : `the largest, ${largest.name}, has`} ${sizeOf(largest)}`,
    hint: 'change the constraints to suit one in "openstack flavor list"',
  });
}

function bySize(a: FlavorRecord, b: FlavorRecord): number {
  return a.ram - b.ram || a.vcpus - b.vcpus || a.disk - b.disk || (a.name < b.name ? -1 : 1);
}

function sizeOf({ vcpus, ram, disk }: Pick<FlavorRecord, "vcpus" | "ram" | "disk">): string {
  return [`cores=${vcpus}`, ram && `mem=${ram}M`, disk && `root-disk=${disk}G`].filter(Boolean).join(" ");
}
