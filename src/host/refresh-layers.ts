/**
 * A charm as one archive, or as a patch over another. A patch is a charm archive that holds the definition files, the
 * files that differ, and a note. It never lies over another patch.
 */
import { GrigriError } from "../base/errors.ts";
import { Layout } from "../charm/layout.ts";
import type { ListedEntry } from "../charm/refresh-rules.ts";
import { withZip, type Zip } from "./charm-zip.ts";

export const patchNoteName = ".grigri-patch.json";

export interface PatchNote {
  readonly version: 1;
  /** The SHA-256 of the archive that it lies over. */
  readonly beneath: string;
  /** The paths there that the charm no longer has. */
  readonly removed: readonly string[];
}

export interface Layers extends Pick<Zip, "layout" | "chunks"> {
  /** The SHA-256 of the lowest archive. */
  readonly whole: string;
  /** The paths at which the charm differs from that archive. */
  readonly patched: readonly string[];
}

/** Undefined unless the archive is a patch. */
export function readBeneath(file: string): Promise<string | undefined> {
  return withZip(file, file, async (zip) => (await readPatchNote(zip))?.beneath);
}

async function readPatchNote(zip: Zip): Promise<PatchNote | undefined> {
  const text = await zip.text(patchNoteName);
  if (text === undefined) return undefined;
  try {
    const note = JSON.parse(text);
    if (note.version === 1 && /^[0-9a-f]{64}$/.test(note.beneath) && Array.isArray(note.removed)) return note;
  } catch {
    // Reported below.
  }
  throw new GrigriError("invalid", `cannot read the charm's ${patchNoteName}: it is damaged, or of a newer format`);
}

/** `fetch` gives the path of an archive. */
export async function withLayers<T>(
  sha256: string,
  fetch: (sha256: string) => Promise<string>,
  job: (layers: Layers) => Promise<T>,
): Promise<T> {
  const open = async (hash: string, use: (zip: Zip) => Promise<T>): Promise<T> => {
    const file = await fetch(hash);
    return withZip(file, file, use);
  };
  return open(sha256, async (top) => {
    const note = await readPatchNote(top);
    if (!note) return job({ layout: top.layout, chunks: top.chunks, whole: sha256, patched: [] });
    return open(note.beneath, (whole) => job(merge(top, note, whole)));
  });
}

function merge(patch: Zip, note: PatchNote, whole: Zip): Layers {
  const layout = new Layout("the patched charm");
  for (const entry of patch.layout.entries.values()) if (entry.path !== patchNoteName) layout.add(entry);
  const patched = new Set(layout.entries.keys());
  const removed = new Set(note.removed);
  for (const entry of whole.layout.entries.values()) {
    const { path } = entry;
    const hasFolder = !path.includes("/") || layout.entries.get(path.replace(/\/[^/]+$/, ""))?.kind === "folder";
    if (hasFolder && !removed.has(path) && !patched.has(path)) layout.add(entry);
    else patched.add(path);
  }
  // Links that are safe in each archive may lead outside through each other.
  layout.checkLinks();
  const chunks: Layers["chunks"] = (path) => (patched.has(path) ? patch : whole).chunks(path);
  return { layout, chunks, whole: note.beneath, patched: [...patched] };
}

/** What a patch over this archive is compared with. */
export function listArchive(file: string): Promise<ListedEntry[]> {
  return withZip(file, file, async ({ layout, checksum }) =>
    [...layout.entries.values()].map((entry) => ({ ...entry, checksum: checksum(entry.path) })),
  );
}
