/** Makes a controller's instance with the provisioner that makes every other. */

import type { Place } from "../base/cloud-definition.ts";
import { formatDuration } from "../base/duration.ts";
import { asGrigriError, describeError, GrigriError } from "../base/errors.ts";
import type { CloudFacts, Instance } from "../base/instances.ts";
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
import { type Audience, assess, Commentary, nameOf } from "./commentary.ts";
import { refOf } from "./effect.ts";
import type { Journal } from "./journal.ts";

/** For the cloud to list a whole instance. That may begin with the download of an image. */
const callsMs = 1_200_000;
/** An overloaded LXD can say for a moment that an instance is broken. */
const brokenMs = 10_000;
const lookMs = 5000;

export type Provisioned = Readonly<{
  ref: InstanceRef;
  name: string;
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
  readonly placement?: string | undefined;
  /** For an instance to run and have an address, from when the cloud first lists it. */
  readonly timeoutMs: number;
  readonly audience?: Audience;
  /** Called once the instance runs and has an address. */
  install(instance: Provisioned): Promise<void>;
}

export async function provisionController(options: ProvisionOptions): Promise<InstanceRef> {
  const failures = new Set<number>();
  const ports = {
    ...options,
    // The last to fail is held, so that its diagnosis comes before its removal.
    get keepsBroken(): boolean {
      return failures.size >= toleratedBy(options);
    },
  };
  const client = await ClientEngine.open(ports, options.journal, options.controller, [options]);
  const instance = await bringUp(client, options, failures).finally(() => client.stop());
  await options.install(instance);
  return instance.ref;
}

async function bringUp(client: ClientEngine, options: ProvisionOptions, failures: Set<number>): Promise<Provisioned> {
  const { clock, audience } = options;
  const model = client.state.world.model(options.model) ?? addControllerModel(client, options);
  const earlier = model.machines.need("0");
  // Running bootstrap again is a user's word to try again, whatever an earlier run gave up on.
  if (earlier.failure?.retryMs === null)
    client.state.transact(() => replaceMachine(model, earlier, earlier.failure?.cause ?? ""));
  // A pause that began afresh with each run could outlast every one of them.
  else if (earlier.failure)
    client.state.transact(() =>
      model.machines.update(earlier, { failure: earlier.failure && { ...earlier.failure, retryMs: 0 } }),
    );
  const startedAt = clock.steady();
  const poller = client.engine.observers.instances("0");
  // A killed run may have left it half-made, which says nothing about the cloud.
  const inherited = model.attempts.first("machine", "0")?.name;
  let lastFailedAt: number | undefined;
  let vigil: Vigil | undefined;
  let ready: Provisioned | undefined;

  const [stuck] = await client.until(() => {
    const now = clock.steady();
    const view = client.engine.view(model);
    const { base, constraints, failure } = model.machines.need("0");
    const attempt = model.attempts.first("machine", "0");
    const watched = vigil?.name ?? inherited;
    if (!vigil || (attempt && attempt.name !== vigil.name)) vigil = newVigil(attempt?.name, now, options);
    // Unlike a sighting, this is there while a call is under way.
    const listed = poller.lastKnown?.instances.get(vigil.name ?? "");
    if (listed) vigil.commentary?.observe(listed, now);

    if (failure && failure.failedAt >= startedAt && failure.failedAt !== lastFailedAt) {
      lastFailedAt = failure.failedAt;
      if (!inherited || watched !== inherited) failures.add(failure.failedAt);
      if (failure.retryMs === null || failures.size > toleratedBy(options)) {
        const advice = listed?.advice;
        throw failed("", advice ? failure.cause.replace(`; ${advice}`, "") : failure.cause, advice);
      }
      audience?.warn(`trying once more, after this failure: ${failure.cause}`);
    }
    const sighting = attempt && sight(view, attempt);
    const instance = sighting?.is === "present" ? sighting.instance : undefined;
    const isUp = instance?.state === "running" && instance.addresses.length > 0;
    // An earlier attempt is deleted first if it can be. If not, the controller's `doctor` will report it.
    const awaited = (other: AttemptRow): boolean =>
      other.fate?.kind === "remove" && view.calls(instanceKey(other)).failed?.what !== "delete";
    if (attempt?.listed && isUp && !model.attempts.find(awaited)) {
      ready = {
        ref: refOf(attempt),
        name: instance.displayName ?? attempt.name,
        addresses: instance.addresses,
        base,
        constraints,
      };
      return null;
    }
    if (instance && !isUp) keepVigil(vigil, instance, now, options.timeoutMs);
    else if (now - vigil.since > Math.max(callsMs, options.timeoutMs)) {
      const cause = explain(view, { kind: "machine", name: "0" }).at(-1);
      throw failed(` within ${formatDuration(now - vigil.since)}`, cause?.reason, cause?.next);
    }
    // The address is not worth a slow poll's wait, and nothing else reads the cloud during a long call.
    if (instance?.state === "running" || (audience && now - (poller.lastKnown?.startedAt ?? now) > lookMs))
      poller.attend();
    return [];
  });
  if (ready) return ready;
  // The planner's advice on a cloud that cannot be read is for a controller, which goes on trying.
  await options
    .openCloud(options.place)
    .list(options.controller)
    .catch((error) => {
      throw failed("", describeError(error), asGrigriError(error).hint);
    });
  throw failed("", stuck?.reason, stuck?.next);
}

/** The wait for one attempt's instance. */
interface Vigil {
  readonly name: string | undefined;
  readonly since: number;
  readonly commentary: Commentary | undefined;
  seenAt?: number;
  brokenAt?: number | undefined;
}

function newVigil(name: string | undefined, since: number, { audience, timeoutMs }: ProvisionOptions): Vigil {
  return { name, since, commentary: audience && new Commentary(audience, timeoutMs) };
}

/** Throws once an instance that is not up is not worth waiting for. */
function keepVigil(vigil: Vigil, instance: Instance, now: number, timeoutMs: number): void {
  vigil.seenAt ??= now;
  vigil.brokenAt = instance.state === "broken" ? (vigil.brokenAt ?? now) : undefined;
  const isBroken = now - (vigil.brokenAt ?? now) > brokenMs;
  if (!isBroken && now - vigil.seenAt <= timeoutMs) return;
  const { seen, hint } = assess(instance);
  const detail = `${nameOf(instance)}: ${seen}`;
  if (isBroken) throw failed("", detail, hint);
  throw failed(` within ${formatDuration(timeoutMs)}`, detail, `${hint}; if it is only slow, raise bootstrap-timeout`);
}

function failed(why: string, detail: string | undefined, hint?: string): GrigriError {
  return new GrigriError("bootstrap-failed", `cannot make the controller's instance${why}`, { detail, hint });
}

/** Someone is watching, and would rather hear the cause than wait out more tries. A named machine has no stand-in. */
function toleratedBy({ placement, keepsBroken }: ProvisionOptions): number {
  return (placement && !placement.startsWith("pool=")) || keepsBroken ? 0 : 1;
}

function addControllerModel({ state }: ClientEngine, options: ProvisionOptions): Model {
  const { model: uuid, base, constraints, placement } = options;
  return state.transact((at) => {
    // The client keeps the deadline here, and never replaces an instance for being slow.
    const config = { ...options.config, "agent-arrival-timeout": "24h" };
    const model = addModel(
      state.world,
      { uuid, name: "controller", owner: "admin", cloud: "0", isController: true, config },
      at,
    );
    addMachine(model, { base, constraints, placement, purpose: "bootstrap" }, at);
    return model;
  });
}
