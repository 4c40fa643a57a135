/** Whether the buffered writes of a hook or a task may be committed. */
import { GrigriError } from "../../base/errors.ts";
import { formatPortRange } from "../../base/port-range.ts";
import { patched, type Strings } from "../../base/records.ts";
import type { UnitRow } from "../../model/entities.ts";
import { type Model, within } from "../../model/world.ts";
import type { HookWrites } from "../../protocol/agent.ts";
import { limits } from "../../protocol/wire.ts";
import { type AgentContext, isLeader } from "./caller.ts";
import { commitSecretWrites } from "./secrets.ts";
import { addStorageFromHook } from "./storage.ts";

/** Returns why they are refused. Otherwise those to storage and secrets are done, and the caller commits the rest. */
export function admitWrites(context: AgentContext, unit: UnitRow, writes: HookWrites): string | undefined {
  return refuseWrites(context.model, unit, writes) ?? tryRequests(context, unit, writes);
}

export function tooLarge(data: Strings): boolean {
  const bytes = Object.entries(data).reduce(
    (sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value),
    0,
  );
  return bytes > limits.bagBytes;
}

/** Why a hook's buffered writes cannot be committed, which fails the hook. */
function refuseWrites(model: Model, unit: UnitRow, writes: HookWrites): string | undefined {
  for (const { relation, bag, patch } of writes.relations) {
    if (bag === "application" && !isLeader(model, unit))
      return "it wrote application data, but is no longer the leader";
    const data = model.bags.get(within(relation, bag === "unit" ? unit.name : unit.application))?.data ?? {};
    if (tooLarge(patched(data, patch))) return `its data in relation ${relation} would pass ${limits.bagBytes} bytes`;
  }
  if (tooLarge(patched(model.unitStates.get(unit.name)?.data ?? {}, writes.state))) {
    return `its state would pass ${limits.bagBytes} bytes`;
  }
  const backwards = writes.ports?.find(({ from, to }) => from > to);
  return backwards && `${formatPortRange(backwards)} is not a port range`;
}

/** Does all that the hook asked of storage and secrets, or none of it, and then returns why. */
function tryRequests(context: AgentContext, unit: UnitRow, { storage = {}, secrets }: HookWrites): string | undefined {
  let what = "storage-add";
  try {
    context.world.tentatively(() => {
      addStorageFromHook(context.model, unit, storage, context.at);
      what = "change to a secret";
      if (secrets) commitSecretWrites(context, unit, secrets);
    });
    return undefined;
  } catch (error) {
    if (!(error instanceof GrigriError)) throw error;
    return `its ${what} was refused: ${error.message}`;
  }
}
