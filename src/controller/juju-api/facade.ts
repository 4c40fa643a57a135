/** What a facade is made of. Its methods reach the controller only through its operations, as the user who logged in. */
import type * as z from "zod";
import type { Call, CallParams, Stream, StreamParams } from "../../protocol/operations.ts";
import type { CallResults, Changed, StreamEvents } from "../../protocol/results.ts";
import type { Controller } from "../controller.ts";
import type { Caller } from "../ports.ts";
import type { WireError } from "./errors.ts";
import type { Watchers } from "./watchers.ts";

/** A user's way to the operations. */
export class Visit {
  readonly controller: Controller;
  readonly caller: Caller;
  /** The UUID, or on a connection to the controller, empty. */
  readonly model: string;

  constructor(controller: Controller, caller: Caller, model: string) {
    this.controller = controller;
    this.caller = caller;
    this.model = model;
  }

  /** On this model, unless the parameters name another. */
  call<C extends Call>(name: C, params: Omit<CallParams<C>, "model"> & { model?: string }): Promise<CallResults[C]> {
    const named = { ...(this.model && { model: this.model }), ...params };
    return this.controller.call(this.caller, name, named) as Promise<CallResults[C]>;
  }

  /** For a request that takes several calls. All are tried as dry runs first, so that a refusal leaves none made. */
  async callEach<C extends "expose" | "remove-secret">(
    name: C,
    all: readonly Omit<CallParams<C>, "model">[],
  ): Promise<void> {
    for (const dryRun of [true, false]) for (const params of all) await this.call(name, { ...params, dryRun });
  }

  stream<S extends Stream>(
    name: S,
    params: Omit<StreamParams<S>, "model">,
    signal: AbortSignal,
  ): AsyncIterable<StreamEvents[S]> {
    const events = this.controller.stream(this.caller, name, { ...params, model: this.model }, signal);
    return events as AsyncIterable<StreamEvents[S]>;
  }
}

export interface Request {
  /** Of the watcher that it is for. */
  readonly id: string;
  readonly watchers: Watchers;
  /** A bulk call's results: in order, and each failing alone. */
  each<T>(items: readonly T[], work: (item: T) => Promise<object>): Promise<object[]>;
  describe(error: unknown): WireError;
}

export interface Method {
  readonly params: z.ZodType;
  serve(visit: Visit, params: unknown, request: Request): Promise<object>;
}

export interface Facade {
  readonly versions: readonly number[];
  /** The kind of connection that has it. */
  readonly on: "model" | "controller" | "both";
  readonly methods: Readonly<Record<string, Method>>;
}

export function method<P>(
  schema: z.ZodType<P>,
  handle: (visit: Visit, params: P, request: Request) => Promise<object>,
): Method {
  return { params: schema, serve: handle as Method["serve"] };
}

/** A method that does the same for each entry of one list. */
export function bulk<Key extends string, Item>(
  schema: z.ZodType<Record<Key, Item[]>>,
  key: Key,
  handle: (visit: Visit, item: Item) => Promise<object>,
): Method {
  return method(schema, async (visit, params, { each }) => ({
    results: await each(params[key], (item) => handle(visit, item)),
  }));
}

/** Juju's replies have no place for these, and its clients pass over fields that they do not know. */
export function told({ changes, warnings }: Changed): object {
  return { "grigri-changes": changes, ...(warnings.length > 0 && { "grigri-warnings": warnings }) };
}
