export type Cancel = () => void;

export interface Clock {
  /** Wall time in ms, for people to read. It can jump. */
  now(): number;
  /**
   * Time for deadlines, in ms. It starts at the wall time of this process's start, never jumps, and stands still
   * while the process is stalled or the host sleeps.
   */
  steady(): number;
  /** When the latest stall ended, on the steady clock, if one was long enough to cost connections. */
  stalledAt?(): number | undefined;
  after(ms: number, callback: () => void): Cancel;
  /** Runs the callback once the I/O that is already waiting has been handled. */
  soon(callback: () => void): void;
}

export interface Random {
  /** Unguessable outside the simulator. */
  hex(bytes: number): string;
  /** In [0, 1). */
  fraction(): number;
}

/** One end of an ordered, two-way stream of JSON values. */
export interface Channel {
  /** Drops the message if the channel has closed. */
  send(message: unknown): void;
  /** Call once. `closed` is called once, whichever end closed. */
  listen(handlers: { message(message: unknown): void; closed(): void }): void;
  close(): void;
}

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}

export function newUuid(random: Random): string {
  const hex = random.hex(16);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20)}`;
}

/** The pause before retry number `failures`: doubling up to a cap, less up to a fifth by `jitter` in [0, 1). */
export function backOff(failures: number, range: { firstMs: number; capMs: number }, jitter: number): number {
  return Math.round(Math.min(range.capMs, range.firstMs * 2 ** (failures - 1)) * (1 - jitter / 5));
}
