import type { Estate } from "../data/estate.ts";

/** What every view of a model is given. */
export interface Scope {
  /** Its UUID. */
  readonly model: string;
  readonly estate: Estate;
  /** Only decides what is offered: the controller checks each change. */
  readonly mayWrite: boolean;
}
