import { GrigriError } from "./errors.ts";

const longestCompared = 100;
/** A generated file may misspell thousands of names, each among thousands. */
const mostCompared = 500;
const mostEdits = 3;

/** Edits from one word to another, a swap of neighbours counting as one. Exact only up to `mostEdits`, which is faster. */
function distance(a: string, b: string): number {
  const rows: number[][] = [];
  const cost = (i: number, j: number): number =>
    i === 0 || j === 0 ? i + j : (rows[i]?.[j - i + mostEdits] ?? mostEdits + 1);
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = Math.max(1, i - mostEdits); j <= Math.min(b.length, i + mostEdits); j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = cost(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const swap = swapped ? cost(i - 2, j - 2) + 1 : replace;
      row[j - i + mostEdits] = Math.min(cost(i - 1, j) + 1, cost(i, j - 1) + 1, replace, swap);
    }
  }
  return cost(a.length, b.length);
}

/** The known name that `word` is most likely a slip for, if any is close. */
export function closest(word: string, known: Iterable<string>): string | undefined {
  const candidates = [...known];
  if (word.length > longestCompared || candidates.length > mostCompared) return undefined;
  let best: string | undefined;
  let limit = Math.min(mostEdits, Math.floor((word.length + 1) / 3));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > limit) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits <= limit) [best, limit] = [candidate, edits - 1];
  }
  return best;
}

/** A hint for an unknown name: the likely one, or else the first few that exist. */
export function suggest(word: string, known: Iterable<string>): string | undefined {
  const names = [...known];
  const best = closest(word, names);
  if (best !== undefined) return `did you mean "${best}"?`;
  if (names.length === 0) return undefined;
  return `choose from: ${names.slice(0, 8).join(", ")}${names.length > 8 ? ", ..." : ""}`;
}

export function notFound(kind: string, name: string, known: Iterable<string>): GrigriError {
  return new GrigriError("not-found", `${kind} "${name}" not found`, { hint: suggest(name, known) });
}
