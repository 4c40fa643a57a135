/** An action's parameters: its JSON Schema as fields, and what is typed into them as values. */
import { GrigriError } from "../../base/errors.ts";
import type { ActionSpec } from "../../charm/definition.ts";

export interface Parameter {
  readonly name: string;
  readonly type: string;
  readonly description: string;
  readonly required: boolean;
  /** The default, as it would be typed. */
  readonly preset: string;
  readonly choices: readonly string[] | undefined;
}

/** A charm writes the schema, so nothing in it is taken to have the right type. */
export function parametersOf({ schema }: ActionSpec): Parameter[] {
  return Object.entries<unknown>(Object(schema.properties)).map(([name, property]) => {
    const { type, description, default: preset, enum: options }: Record<string, unknown> = Object(property);
    const kind = typeof type === "string" ? type : "any";
    const typed = (value: unknown): string => (kind === "string" ? String(value) : JSON.stringify(value));
    const choices = Array.isArray(options) ? options : kind === "boolean" ? [true, false] : undefined;
    return {
      name,
      type: kind,
      description: typeof description === "string" ? description : "",
      required: Array.isArray(schema.required) && schema.required.includes(name),
      preset: preset === undefined ? "" : typed(preset),
      choices: choices?.map(typed),
    };
  });
}

/** An empty field is left out, so that its default applies. The controller checks the values against the schema. */
export function valuesOf(
  parameters: readonly Parameter[],
  typed: ReadonlyMap<string, string>,
): Record<string, unknown> {
  const read = ({ name, type }: Parameter, text: string): unknown => {
    try {
      return type === "string" ? text : JSON.parse(text);
    } catch {
      if (type === "any") return text;
      throw new GrigriError("invalid", `"${name}" is not a valid ${type}`, { hint: "write it as JSON" });
    }
  };
  return Object.fromEntries(
    parameters.flatMap((parameter) => {
      const text = typed.get(parameter.name);
      return text ? [[parameter.name, read(parameter, text)]] : [];
    }),
  );
}
