/** How a hook tool is described. index.ts parses its arguments, prints its result and writes its help. */
import { GrigriError } from "../../base/errors.ts";
import type { ToolIo } from "../ports.ts";
import type { HookContext } from "./context.ts";

export interface Flag {
  readonly short?: string;
  /** What its value is called in the help. A flag without one is a boolean. */
  readonly value?: string;
  readonly help: string;
}

export interface ToolCall {
  readonly context: HookContext;
  readonly args: readonly string[];
  /** By long name. A boolean is here only if it is true. */
  readonly flags: ReadonlyMap<string, string>;
  readonly io: ToolIo;
}

export interface Tool {
  readonly summary: string;
  /** Its positional arguments, for the help, and how many it takes at most. */
  readonly args?: { readonly usage: string; readonly most: number };
  readonly flags?: Readonly<Record<string, Flag>>;
  /** Whether it prints what `run` returns, and so takes `--output`. */
  readonly prints?: true;
  /** It prints the text that `run` returns exactly as it is. */
  readonly verbatim?: true;
  /** Ends its help. */
  moreHelp?(context: HookContext): string;
  run(call: ToolCall): unknown;
}

export type Tools = Readonly<Record<string, Tool>>;

/** Makes the tool exit with 2, which charm libraries tell apart from the 1 of any other failure. */
export function badArgument(message: string): GrigriError {
  return new GrigriError("usage", message);
}

export function required(argument: string | undefined, what: string): string {
  if (argument === undefined) throw badArgument(`no ${what} specified`);
  return argument;
}
