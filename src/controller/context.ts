import type * as z from "zod";
import { GrigriError } from "../base/errors.ts";
import type { Engine } from "../engine/engine.ts";
import type { State } from "../engine/state.ts";
import type { Model, World } from "../model/world.ts";
import type { Errand } from "../protocol/agent.ts";
import type { ControllerPorts } from "./ports.ts";

/** The running controller, as its operations and its agents' calls see it. */
export interface Context {
  readonly ports: ControllerPorts;
  readonly world: World;
  readonly state: State;
  readonly engine: Engine;
  /** Rejects as `unreachable` if the machine's agent is away. */
  askAgent(model: Model, machine: string, errand: Errand, request: unknown): Promise<unknown>;
}

/** A schema drops this key without a word, since a plain object cannot be given it. */
function hasProtoKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.hasOwn(value, "__proto__") || Object.values(value).some(hasProtoKey);
}

export function parseParams<Schema extends z.ZodType>(schema: Schema, name: string, params: unknown): z.output<Schema> {
  if (hasProtoKey(params)) throw new GrigriError("invalid", '"__proto__" cannot be used as a key');
  const parsed = schema.safeParse(params);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 20).map(({ path, message }) => ({ at: path.join("."), message }));
  throw new GrigriError("invalid", `bad parameters for ${name}`, { problems });
}
