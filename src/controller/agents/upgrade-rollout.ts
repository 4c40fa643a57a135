/** Brings connected agents to the controller's own release, a few at a time. It goes by what each last said it runs. */
import { hasCode } from "../../base/errors.ts";
import type { Cancel, Clock } from "../../base/ports.ts";
import type { MachineRow } from "../../model/entities.ts";

export const batchSize = 10;
/** An agent that has not come back by then, behind a long hook perhaps, no longer holds up the others. */
export const turnMs = 180_000;
/** For one that was running a task, or could not fetch the program. */
export const retryMs = 15_000;

/** `failed` if the wanted program did not come up there. */
export function lagOf(machine: MachineRow | undefined, wanted: string): "behind" | "failed" | undefined {
  const agent = machine?.facts?.agent;
  if (!agent || agent.sha256 === wanted) return undefined;
  return agent.failure?.sha256 === wanted ? "failed" : "behind";
}

/** Sends the errand, which resolves when the agent is about to restart. */
type Ask = () => Promise<unknown>;

export class Rollout {
  readonly #clock: Pick<Clock, "after">;
  readonly #queue = new Map<string, Ask>();
  readonly #turns = new Map<string, Cancel>();
  readonly #retries = new Map<string, Cancel>();

  constructor(clock: Pick<Clock, "after">) {
    this.#clock = clock;
  }

  /** The agent is connected, and behind. */
  add(id: string, ask: Ask): void {
    if (!this.#turns.has(id)) this.#queue.set(id, ask);
    this.#advance();
  }

  /** Its turn, if it has one, goes on: it is probably restarting. */
  left(id: string): void {
    this.#queue.delete(id);
    this.#retries.get(id)?.();
    this.#retries.delete(id);
  }

  /** It has said hello, with whichever program. */
  arrived(id: string): void {
    this.left(id);
    this.#endTurn(id);
  }

  stop(): void {
    for (const cancel of [...this.#turns.values(), ...this.#retries.values()]) cancel();
    for (const map of [this.#queue, this.#turns, this.#retries]) map.clear();
  }

  #endTurn(id: string): void {
    this.#turns.get(id)?.();
    if (this.#turns.delete(id)) this.#advance();
  }

  #advance(): void {
    for (const [id, ask] of this.#queue) {
      if (this.#turns.size >= batchSize) return;
      this.#queue.delete(id);
      const turn = this.#clock.after(turnMs, () => this.#endTurn(id));
      this.#turns.set(id, turn);
      ask().catch((error) => this.#refused(id, ask, turn, error));
    }
  }

  #refused(id: string, ask: Ask, turn: Cancel, error: unknown): void {
    // Its next hello will say how it went.
    if (hasCode(error, "unreachable")) return;
    if (this.#turns.get(id) === turn) this.#endTurn(id);
    this.#retries.get(id)?.();
    this.#retries.set(
      id,
      this.#clock.after(retryMs, () => this.add(id, ask)),
    );
  }
}
