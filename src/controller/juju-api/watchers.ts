/** One connection's all-watchers. Each pulls the model only while its client waits, so nothing piles up for a slow one. */
import { GrigriError } from "../../base/errors.ts";
import type { WholeModel } from "../../protocol/contents.ts";
import { type Delta, deltasBetween, type Entities, entitiesOf } from "./deltas.ts";
import { JujuError } from "./errors.ts";
import type { Visit } from "./facade.ts";
import { jujuLimits } from "./limits.ts";

class Watcher {
  readonly #visit: Visit;
  readonly #stopping = new AbortController();
  readonly #events: AsyncIterator<WholeModel>;
  #known: Entities = new Map();
  #unsent: Delta[] = [];
  isAwaited = false;

  constructor(visit: Visit) {
    this.#visit = visit;
    this.#events = visit.stream("watch-model", {}, this.#stopping.signal)[Symbol.asyncIterator]();
  }

  async next(): Promise<Delta[]> {
    // The rest of a large change was read under access that may have gone since.
    if (this.#unsent.length > 0) await this.#visit.call("constraints", {});
    while (this.#unsent.length === 0) {
      const { done, value } = await this.#events.next();
      if (done) throw new JujuError("cancelled", "stopped", "watcher was stopped");
      const entities = entitiesOf(value);
      this.#unsent = deltasBetween(this.#known, entities);
      this.#known = entities;
    }
    let bytes = 0;
    const tooMany = this.#unsent.findIndex((delta) => {
      bytes += Buffer.byteLength(JSON.stringify(delta));
      return bytes > jujuLimits.deltaBytes;
    });
    return this.#unsent.splice(0, tooMany < 0 ? this.#unsent.length : Math.max(tooMany, 1));
  }

  stop(): void {
    this.#stopping.abort();
    this.#events.return?.().catch(() => {});
  }
}

export class Watchers {
  readonly #open = new Map<string, Watcher>();
  #count = 0;

  start(visit: Visit): string {
    if (this.#open.size >= jujuLimits.watchers) {
      throw new GrigriError("too-large", `a connection has at most ${jujuLimits.watchers} watchers`, {
        hint: "stop one first",
      });
    }
    const id = String(++this.#count);
    this.#open.set(id, new Watcher(visit));
    return id;
  }

  /** A watcher that fails is gone. */
  async next(id: string): Promise<Delta[]> {
    const watcher = this.#need(id);
    if (watcher.isAwaited) throw new GrigriError("conflict", `watcher ${id} already has a Next under way`);
    watcher.isAwaited = true;
    try {
      return await watcher.next();
    } catch (error) {
      watcher.stop();
      this.#open.delete(id);
      throw error;
    } finally {
      watcher.isAwaited = false;
    }
  }

  stop(id: string): void {
    this.#need(id).stop();
    this.#open.delete(id);
  }

  stopAll(): void {
    for (const id of [...this.#open.keys()]) this.stop(id);
  }

  #need(id: string): Watcher {
    const watcher = this.#open.get(id);
    if (!watcher) throw new GrigriError("not-found", "unknown watcher id");
    return watcher;
  }
}
