/** Deletes a charm or a resource as soon as the last model has let go of it. */
import type { State } from "../../engine/state.ts";
import { archivesOf, filesOfModel } from "../../model/charms.ts";
import type { Change } from "../../model/world.ts";
import type { Uploads } from "./kept.ts";

/** Returns the sweep itself, for a chore that clears the uploads that were never used. */
export function keepSwept(
  state: State,
  stores: readonly Uploads[],
  failed: (error: unknown) => void,
): () => Promise<void> {
  const inUse = (): string[] => state.world.models().flatMap(filesOfModel);
  /** Let go of by changes that may not be on disk yet, and that a crash would undo. */
  const leaving = new Set<readonly string[]>();
  const sweep = async (): Promise<void> => {
    const covered = [...leaving];
    // A listener hears of a change before it has joined a commit.
    await Promise.resolve();
    try {
      await state.durable();
    } catch {
      return;
    }
    for (const files of covered) leaving.delete(files);
    const kept = new Set([...inUse(), ...[...leaving].flat()]);
    await Promise.all(stores.map((store) => store.sweep(kept)));
  };
  state.onChange((changes) => {
    for (const sha256 of changes.flatMap((change) => filesIn(change, "after")))
      for (const store of stores) store.used(sha256);
    const released = changes.flatMap((change) => filesIn(change, "before"));
    if (released.length === 0) return;
    leaving.add(released);
    sweep().catch(failed);
  });
  return sweep;
}

function filesIn(change: Change, side: "before" | "after"): string[] {
  if (change.table === "resources") return change[side] ? [change[side].content.sha256] : [];
  if (change.table === "refreshes" && change.before?.previous !== change.after?.previous)
    return Object.values(change[side]?.previous.resources ?? {}).map(({ sha256 }) => sha256);
  return change.table === "charms" && change[side] ? archivesOf(change[side]) : [];
}
