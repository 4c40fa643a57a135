/** What the firewall and volume contracts both need: instances to work on, and a way to wait. */
import { randomBytes, randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { expect } from "vitest";
import type { Mark } from "../../src/base/instances.ts";
import type { InstanceRef } from "../../src/clouds/cloud.ts";
import type { CloudUnderTest } from "./cloud-contract.ts";

export type Subject = Pick<CloudUnderTest, "cloud" | "base" | "wait" | "tearDown">;

const lookEveryMs = 100;
const mostLooks = 1200;

export const newAttempt = (): string => randomBytes(4).toString("hex");

export class Scene {
  readonly controller = randomUUID();
  readonly model = randomUUID();
  readonly #subject: Subject;
  readonly #instances: InstanceRef[] = [];

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  /** Resolves to the first thing seen that passes. */
  async until<T>(look: () => Promise<T>, passes: (seen: T) => boolean): Promise<T> {
    for (let looks = 1; ; looks++) {
      const seen = await look();
      if (passes(seen) || looks === mostLooks) {
        expect(seen).toSatisfy(passes);
        return seen;
      }
      await (this.#subject.wait ?? pause)(lookEveryMs);
    }
  }

  /** A running one. */
  async instance(groups?: readonly string[]): Promise<InstanceRef> {
    const { cloud } = this.#subject;
    const { controller, model } = this;
    const [machine, attempt] = [`${this.#instances.length}`, newAttempt()];
    const mark: Mark = { version: 1, controller, model, machine, attempt, name: `grigri-${machine}-${attempt}` };
    this.#instances.push({ mark, id: null });
    const base = this.#subject.base ?? (await cloud.describe()).bases?.[0] ?? "";
    await cloud.create({ mark, base, constraints: {}, groups, seed: "{}", script: ":\n" });
    const ref = { mark, id: (await this.reaches(mark, "down", "running"))?.id ?? null };
    await cloud.start(ref);
    await this.reaches(mark, "running");
    return ref;
  }

  reaches({ name }: Mark, ...states: string[]) {
    const look = async () => (await this.#subject.cloud.list(this.controller)).find((each) => each.name === name);
    return this.until(look, (instance) => states.includes(instance?.state ?? "gone"));
  }

  async removeInstances(): Promise<void> {
    await Promise.all(this.#instances.map((ref) => this.#subject.cloud.remove(ref)));
  }
}
