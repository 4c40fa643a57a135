/** Statuses, which are always in words as well as in colour. */
import { type Entity, groupBy, type Tone, toneOf, tones } from "../data/estate.ts";

export function Badge({ status, tone = toneOf(status) }: { status: string; tone?: Tone }) {
  return <span class={`badge ${tone}`}>{status}</span>;
}

/** Worst first. */
export function tally(entities: readonly Entity[]): { status: string; tone: Tone; count: number }[] {
  return [...groupBy(entities, ({ status }) => status)]
    .map(([status, { length }]) => ({ status, tone: toneOf(status), count: length }))
    .sort((a, b) => tones.indexOf(a.tone) - tones.indexOf(b.tone) || a.status.localeCompare(b.status));
}

export function describeTally(entities: readonly Entity[]): string {
  return tally(entities)
    .map(({ status, count }) => `${count.toLocaleString()} ${status}`)
    .join(", ");
}

export function Meter({ of }: { of: readonly Entity[] }) {
  return (
    <span class="meter" aria-hidden="true">
      {tally(of).map(({ status, tone, count }) => (
        <span key={status} class={tone} style={{ flexGrow: count }} />
      ))}
    </span>
  );
}
