/** What has happened since the engine started, counted for the metrics. */
import type { Change } from "../model/world.ts";

export class Tally {
  readonly hooks = { started: 0, failed: 0 };
  readonly firewall = { losses: 0, repairs: 0 };
  /** The calls that change a cloud, by their action. */
  readonly calls = new Map<string, { made: number; failed: number }>();

  follow({ table, before, after }: Change): void {
    if (table === "runs" && after && after.id !== before?.id) this.hooks.started += 1;
    if (table === "units" && (after?.failure?.count ?? 0) > (before?.failure?.count ?? 0)) this.hooks.failed += 1;
    if (table === "repairs" && !before) this.firewall.losses += 1;
    if (table === "repairs" && after?.outcome && !before?.outcome) this.firewall.repairs += 1;
  }

  call(action: string, succeeded: boolean): void {
    const { made = 0, failed = 0 } = this.calls.get(action) ?? {};
    this.calls.set(action, { made: made + 1, failed: failed + Number(!succeeded) });
  }
}
