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

/** Each fault that a schema finds takes a kilobyte, so in anything larger it stops at the first. */
const mostFullyChecked = 1000;

/** Also refuses the one key that a schema would drop without a word, since a plain object cannot be given it. */
function countValues(value: unknown): number {
  if (typeof value !== "object" || value === null) return 1;
  if (Object.hasOwn(value, "__proto__")) throw new GrigriError("invalid", '"__proto__" cannot be used as a key');
  return Object.values(value).reduce((sum: number, each) => sum + countValues(each), 1);
}

export function parseParams<Schema extends z.ZodType>(schema: Schema, name: string, params: unknown): z.output<Schema> {
  const hasty: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };
  const parsed = schema.safeParse(params, countValues(params) > mostFullyChecked ? hasty : undefined);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 20).map(({ path, message }) => ({ at: path.join("."), message }));
  throw new GrigriError("invalid", `bad parameters for ${name}`, { problems });
}
