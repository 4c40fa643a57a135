/** What a target is given, and the property that every input must keep. */
import { GrigriError } from "../../src/base/errors.ts";
import type { Chance } from "../sim/scheduler.ts";

export interface Round {
  readonly chance: Chance;
  /** How many inputs to try. */
  readonly inputs: number;
  /** Scratch space, which is deleted after the run. */
  readonly folder: string;
  /** The work must give a result or a diagnosis. It is stopped if it passes a cap. */
  attempt(input: string, work: () => unknown): Promise<void>;
}

/** The same seed gives it the same inputs. */
export type Target = (round: Round) => Promise<void>;

export function isDiagnosis(error: unknown): boolean {
  return error instanceof GrigriError && error.code !== "internal";
}

/** Tools and clouds pass on whatever was thrown, so a bug may show only by the words of the engine. */
export const signOfBug =
  /unexpected failure|Cannot (read|convert|destructure)|is not (a function|iterable)|Invalid (URL|\w+ (value|length))|URI malformed|call stack/;
