/** Data goes to stdout, and all else to stderr. */
import { printable } from "./render/text.ts";

/** Lines at the foot of a terminal that are redrawn in place. Messages are written above them. */
export interface LiveArea {
  clear(): void;
  draw(): void;
}

export const frameMs = 120;

let quiet = false;
const liveAreas = new Set<LiveArea>();

export function beQuiet(value: boolean): void {
  quiet = value;
}

/** Whether someone is there to answer a question. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

/** A terminal that a script has opened may have no size, and nothing that is drawn in place would show there. */
export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return isTerminal(stream) && stream.rows !== 0 && stream.columns !== 0;
}

export function canAnimate(): boolean {
  return canRedraw(process.stderr) && !quiet;
}

/** Returns the function that releases it. */
export function keepBelowMessages(area: LiveArea): () => void {
  liveAreas.add(area);
  return () => liveAreas.delete(area);
}

/** Redraws a frame at the foot of stderr. Resolves to the function that takes it away. */
export async function animate(frame: () => string): Promise<() => void> {
  const { createLogUpdate } = await import("log-update");
  const update = createLogUpdate(process.stderr, { showCursor: true });
  const draw = (): void => update(frame());
  const release = keepBelowMessages({ clear: update.clear, draw });
  const ticker = setInterval(draw, frameMs);
  return () => {
    clearInterval(ticker);
    release();
    update.clear();
  };
}

/** The caller has made the text safe for a terminal. Resolves once it is written, so a slow reader slows us down. */
export function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

/** Shown even under `--quiet`. */
export function tell(message: string, end = "\n"): void {
  for (const area of liveAreas) area.clear();
  process.stderr.write(printable(message) + end);
  for (const area of liveAreas) area.draw();
}

export function note(message: string): void {
  if (!quiet) tell(message);
}

export function warn(message: string): void {
  tell(`WARNING ${message}`);
}
