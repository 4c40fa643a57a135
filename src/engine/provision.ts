/** Makes a controller's instance with the provisioner that makes every other. */

import type { Place } from "../base/cloud-definition.ts";
import { formatDuration } from "../base/duration.ts";
import { GrigriError } from "../base/errors.ts";
import type { CloudFacts } from "../base/instances.ts";
import type { Config } from "../charm/definition.ts";
import type { InstanceRef } from "../clouds/cloud.ts";
import type { AttemptRow } from "../model/entities.ts";
import { addMachine } from "../model/machines.ts";
import { addModel } from "../model/models.ts";
import { replaceMachine } from "../model/units.ts";
import type { Model } from "../model/world.ts";
import { explain } from "../plan/explain.ts";
import { sight } from "../plan/sighting.ts";
import { instanceKey } from "../plan/step.ts";
import { ClientEngine, type ClientPorts } from "./client-engine.ts";
import { refOf } from "./effect.ts";
import type { Journal } from "./journal.ts";

/** Someone is watching a bootstrap, and would rather hear the cause than wait out more tries. */
const failuresTolerated = 1;

export type Provisioned = Readonly<{
  ref: InstanceRef;
  addresses: readonly string[];
  base: string;
  constraints: string;
}>;

export interface ProvisionOptions extends ClientPorts {
  /** Holds the ledger, so that a second run goes on where a killed one stopped. */
  readonly journal: Journal;
  readonly controller: string;
  readonly model: string;
  readonly place: Place;
  readonly facts: CloudFacts;
  readonly base: string;
  readonly constraints: string;
  /** The settings of the controller's model. */
  readonly config: Config;
  readonly apiPort: number;
  readonly timeoutMs: number;
  /** Called once the instance runs and has an address. */
  install(instance: Provisioned): Promise<void>;
}

export async function provisionController(options: ProvisionOptions): Promise<InstanceRef> {
  const client = await ClientEngine.open(options, options.journal, options.controller, [options]);
  const instance = await bringUp(client, options).finally(() => client.stop());
  await options.install(instance);
  return instance.ref;
}

async function bringUp(client: ClientEngine, options: ProvisionOptions): Promise<Provisioned> {
  const { clock, timeoutMs } = options;
  const model = client.state.world.model(options.model) ?? addControllerModel(client, options);
  const earlier = model.machines.need("0");
  // Running bootstrap again is a user's word to try again, whatever an earlier run gave up on.
  if (earlier.failure?.retryMs === null)
    client.state.transact(() => replaceMachine(model, earlier, earlier.failure?.cause ?? ""));
  const startedAt = clock.steady();
  const failures = new Set<number>();
  let ready: Provisioned | undefined;
  const fail = (why: string, detail: string | undefined, hint?: string): GrigriError =>
    new GrigriError("bootstrap-failed", `cannot make the controller's instance${why}`, { detail, hint });

  const [stuck] = await client.until(() => {
    const view = client.engine.view(model);
    const { base, constraints, failure } = model.machines.need("0");
    const attempt = model.attempts.first("machine", "0");
    const sighting = attempt && sight(view, attempt);
    const { state, addresses = [] } = sighting?.is === "present" ? sighting.instance : {};
    // An earlier attempt is deleted first if it can be. If not, the controller's `doctor` will report it.
    const awaited = (other: AttemptRow): boolean =>
      other.fate?.kind === "remove" && view.calls(instanceKey(other)).failed?.what !== "delete";
    const alone = !model.attempts.find(awaited);
    if (attempt?.listed && state === "running" && addresses.length > 0 && alone) {
      ready = { ref: refOf(attempt), addresses, base, constraints };
      return null;
    }
    if (failure && failure.failedAt >= startedAt) failures.add(failure.failedAt);
    if (failures.size > failuresTolerated) throw fail("", failure?.cause);
    if (clock.steady() - startedAt > timeoutMs) {
      const cause = explain(view, { kind: "machine", name: "0" }).at(-1);
      throw fail(
        ` within ${formatDuration(timeoutMs)}`,
        cause?.reason,
        state === "running" ? "check that its network gives it an address" : undefined,
      );
    }
    // The address is not worth a slow poll's wait.
    if (state === "running") client.engine.observers.instances("0").attend();
    return [];
  });
  if (!ready) throw fail("", stuck?.reason, stuck?.next);
  return ready;
}

function addControllerModel({ state }: ClientEngine, options: ProvisionOptions): Model {
  const { model: uuid, base, constraints } = options;
  return state.transact((at) => {
    // The client keeps the deadline here, and never replaces an instance for being slow.
    const config = { ...options.config, "agent-arrival-timeout": "24h" };
    const model = addModel(
      state.world,
      { uuid, name: "controller", owner: "admin", cloud: "0", isController: true, config },
      at,
    );
    addMachine(model, { base, constraints, purpose: "bootstrap" }, at);
    return model;
  });
}
