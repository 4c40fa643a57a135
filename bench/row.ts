/** What a benchmark is made of. A group has one set-up, which its rows share. */

export interface Reading {
  readonly ours: number;
  /** The peer or floor, in the same unit and from the same run. */
  readonly other?: number;
}

export interface Row<Scene> {
  /** Selects the row on the command line. */
  readonly name: string;
  readonly title: string;
  readonly unit: "ms" | "s" | "MiB" | "MB" | "%" | "hooks" | "writes";
  /** Names the reading's `other`. */
  readonly against?: string;
  /** The most that the ratio to `other`, or the figure itself, should be. */
  readonly aim?: Readonly<{ ratio: number } | { most: number }>;
  measure(scene: Scene): Promise<Reading>;
}

export interface Group<Scene = unknown> {
  readonly name: string;
  readonly rows: readonly Row<Scene>[];
  /** What this host lacks to run the group, if anything. */
  missing?(): string | undefined;
  open(): Promise<Scene>;
  close(scene: Scene): Promise<void>;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  if (low === undefined || high === undefined) throw new Error("nothing was measured");
  return (low + high) / 2;
}

/** Wall-clock milliseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

type Sample = () => Promise<number>;

/** Medians of samples taken in turn, so that a busy moment costs both sides alike. */
export async function interleaved(rounds: number, ours: Sample, other: Sample): Promise<Reading> {
  const pairs: Required<Reading>[] = [];
  for (let round = 0; round < rounds; round++) pairs.push({ ours: await ours(), other: await other() });
  return { ours: median(pairs.map((pair) => pair.ours)), other: median(pairs.map((pair) => pair.other)) };
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}
