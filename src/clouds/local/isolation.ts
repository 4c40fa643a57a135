import type { Publication } from "../../base/port-range.ts";
import type { Machine, MachineRecord, Place } from "./inventory.ts";

export type Port = Pick<Publication, "protocol" | "port">;

/** One way to run machines. The caller has checked the mark, and holds the lock of what it asks to change. */
export interface Isolation {
  readonly isolated: boolean;
  base(): string;
  /** The constraint keys that it enforces. */
  limits(): string[];
  chooseAddress(taken: ReadonlySet<string>): string;
  /** Fills a new, private folder with the machine's files. */
  build(folder: string, record: MachineRecord, seed: string): Promise<void>;
  /** Whether it runs, with all that it needs. */
  isUp(place: Place): boolean;
  /** Gets from whatever a crash left to `isUp`. */
  boot(machine: Machine): Promise<void>;
  /** Ends every process of the machine, giving them `graceMs` to do so themselves. */
  halt(place: Place, graceMs: number): Promise<void>;
  publish(machine: Machine, ports: readonly Port[], previous: readonly Publication[]): Promise<Publication[]>;
  /** The folder that holds the files that the machine has written, at their own paths. */
  filesOf(place: Place): string;
  /** The words that run the program after them on a machine that is up, in a user's home and with `SHELL` set. */
  entrance(place: Place, user: string | undefined): string[];
  /** Ends what the machines share, and deletes its files. */
  haltShared(): Promise<void>;
  /** Deletes what only a later machine would need. There are none left. */
  removeShared(): Promise<void>;
}

/** How long a machine's services get to shut down, unless it is being deleted. */
export const shutdownGraceMs = 15_000;
