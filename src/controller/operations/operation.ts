/** What operations have in common. */
import type * as z from "zod";
import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import type { ApplicationRow, MachineRow, UnitRow } from "../../model/entities.ts";
import type { Model, Moment } from "../../model/world.ts";
import type { Call, callParams, Stream, streamParams } from "../../protocol/operations.ts";
import type { CallResults, Changed, StreamEvents } from "../../protocol/results.ts";
import type { Context } from "../context.ts";
import type { Caller } from "../ports.ts";

export type CallContext = Context &
  Readonly<{
    caller: Caller;
    /** Gives the history its words for the transaction that is open. */
    describe?(model: Model, lines: readonly string[]): void;
  }>;
export type Params<C extends Call> = z.output<(typeof callParams)[C]>;

export type Handlers<Names extends Call> = {
  readonly [C in Names]: (context: CallContext, params: Params<C>) => CallResults[C] | Promise<CallResults[C]>;
};

export type StreamHandlers<Names extends Stream> = {
  readonly [S in Names]: (
    context: CallContext,
    params: z.output<(typeof streamParams)[S]>,
    signal: AbortSignal,
  ) => AsyncIterable<StreamEvents[S]>;
};

export const changed = (...changes: string[]): Changed => ({ changes, warnings: [] });

/** One transaction on a model, and the lines that tell the user what it did. */
export type Edit = Readonly<{
  model: Model;
  at: Moment;
  changes: string[];
  warnings: string[];
  /** "Removing", or in a dry run "Will remove". */
  removing: string;
}>;

export function edit(
  context: CallContext,
  params: { model: string; dryRun?: boolean },
  work: (edit: Edit) => void,
): Changed {
  const model = findModel(context, params.model);
  const told = { changes: [] as string[], warnings: [] as string[] };
  context.state.transact((at) => {
    work({ model, at, ...told, removing: params.dryRun ? "Will remove" : "Removing" });
    context.describe?.(model, told.changes);
  }, !params.dryRun);
  return { changes: told.changes, warnings: [...new Set(told.warnings)] };
}

export function findModel({ world }: Context, name: string): Model {
  const { models } = world.tables;
  const short = name.slice(name.indexOf("/") + 1);
  const named = models.where("name", short).find((row) => short === name || `${row.owner}/${short}` === name);
  const model = world.model(named?.uuid ?? name);
  if (model) return model;
  // Authorization has already suggested those that the caller may see.
  throw notFound("model", name.replace(/^admin\//, ""), []);
}

export function findApplication(model: Model, name: string): ApplicationRow {
  return model.applications.get(name) ?? fail(notFound("application", name, model.applications.keys()));
}

export function findUnit(model: Model, name: string): UnitRow {
  const [application = "", number] = name.split("/");
  const unit = model.units.get(number === "leader" ? (model.applications.get(application)?.leader ?? name) : name);
  return unit ?? fail(notFound("unit", name, model.units.keys()));
}

export function findMachine(model: Model, id: string): MachineRow {
  return model.machines.get(id) ?? fail(notFound("machine", id, model.machines.keys()));
}

/** Nothing may be added to what is on its way out. */
export function requireAlive(subject: string, dying: boolean): void {
  if (!dying) return;
  throw new GrigriError("conflict", `${subject} is being removed`, { hint: 'run "grigri wait" to see that finish' });
}

export function requireLiveModel({ row }: Model): void {
  requireAlive(`model "${row.name}"`, row.teardown !== null);
}

function fail(error: GrigriError): never {
  throw error;
}
