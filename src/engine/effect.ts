/** What an action is carried out with, and the call to a cloud that may follow it. */

import type { Mark } from "../base/instances.ts";
import type { LogLevel } from "../base/log.ts";
import type { Random } from "../base/ports.ts";
import type { Strings } from "../base/records.ts";
import type { Cloud, InstanceRef, InstanceSpec } from "../clouds/cloud.ts";
import type { AttemptRow, CloudRow } from "../model/entities.ts";
import type { Model, Moment } from "../model/world.ts";
import type { Key, View, Watch } from "../plan/step.ts";

/** The pause before another attempt to make an instance or a volume. */
export const createRetry = { firstMs: 1000, capMs: 300_000 };

export type BootIdentity = Readonly<{
  mark: Mark;
  token: string;
  base: string;
  architecture: string;
  cloud: Pick<CloudRow, "type">;
}>;

export interface ActionContext {
  readonly model: Model;
  readonly view: View;
  readonly key: Key;
  readonly reason: string;
  readonly at: Moment;
  readonly random: Random;
  digest(secret: string): string;
  /** What tells a new instance who it is. */
  bootData(identity: BootIdentity): Promise<Pick<InstanceSpec, "seed" | "script">>;
  /** The ids of the cloud's instances that have failed lately. */
  readonly shunned: Set<string>;
  /** Returns a clause that says where it is now, or "". */
  keepEvidence(attempt: string, evidence: Strings): string;
  /** Has the agent of the key's machine take grigri off it. */
  uninstall(): Promise<unknown>;
  log(level: LogLevel, text: string): void;
  /** Makes a later change, when a call has returned. Does nothing if the model has gone. */
  later(change: (model: Model) => void): void;
}

/** A call to a cloud. `watch` names the read that shows what came of it, if that is not the list of instances. */
export type Effect = Readonly<{ key: Key; doing: string; watch?: Watch; run(cloud: Cloud): Promise<unknown> }>;

export function refOf(attempt: AttemptRow): InstanceRef {
  return { mark: attempt.mark, id: attempt.instanceId };
}
