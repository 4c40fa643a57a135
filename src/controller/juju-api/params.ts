/** Reading parameters as Juju does, and the tags, constraints, placements and directives among them. */
import * as z from "zod";
import { GrigriError } from "../../base/errors.ts";
import { mapValues } from "../../base/records.ts";
import { isValues } from "../../base/tasks.ts";
import { quote } from "../../charm/findings.ts";
import { mapOf } from "../../protocol/collections.ts";
import { refuse } from "./errors.ts";
import { jujuLimits } from "./limits.ts";

const given = (value: object): [string, unknown][] => Object.entries(value).filter(([, each]) => each !== null);

/** A field's name has any case, and null stands for a field that is left out. */
export function struct<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const fold = (value: unknown): unknown =>
    isValues(value) ? Object.fromEntries(given(value).map(([key, each]) => [key.toLowerCase(), each])) : (value ?? {});
  return z.preprocess(fold, z.object(shape));
}

/** These read a field that is left out as its zero value. */
export const text = z.string().default("");
export const flag = z.boolean().default(false);
export const whole = z.int().min(0).default(0);

/** Its length is checked first, since each empty entry grows into one with every field. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).max(jujuLimits.entries).pipe(z.array(item)).default([]);
}

export function map<T>(item: z.ZodType<T>): z.ZodType<Record<string, T>> {
  const present = (value: unknown): unknown => (isValues(value) ? Object.fromEntries(given(value)) : (value ?? {}));
  return z.preprocess(present, mapOf(z.string(), item));
}

/** Our operations take values as text. */
export const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
export const settings = map(scalar);
export const texts = list(z.string());
export const nothing = struct({});
export const entities = struct({ entities: list(struct({ tag: text })) });

const unTaggers = {
  user: (name: string) => name.replace(/@local$/, ""),
  model: String,
  cloud: String,
  application: String,
  unit: (name: string) => name.replace(/-(\d+|leader)$/, "/$1"),
  storage: (name: string) => name.replace(/-(\d+)$/, "/$1"),
  machine: (name: string) => name.replaceAll("-", "/"),
  action: String,
  operation: String,
  cloudcred: String,
};
export type TagKind = keyof typeof unTaggers;

export function badTag(tag: string, kind = ""): GrigriError {
  return new GrigriError("invalid", `${quote(tag)} is not a valid ${kind && `${kind} `}tag`);
}

/** `web/3` for `unit-web-3`. */
export function untag(kind: TagKind, tag: string): string {
  const name = tag.startsWith(`${kind}-`) && unTaggers[kind](tag.slice(kind.length + 1));
  if (!name) throw badTag(tag, kind);
  return name;
}

/** Python spells a key with underscores. */
export const constraints = map(z.union([scalar, z.array(scalar)])).transform((values) =>
  Object.entries(values)
    .map(([key, value]) => `${key.replaceAll("_", "-")}=${value}`.replaceAll(/\s/g, "\\ "))
    .join(" "),
);

export const base = struct({ name: text, channel: text }).transform(({ name, channel }) =>
  name && channel ? `${name}@${channel}` : undefined,
);

/** As `--to` takes it. The scope is `#` for a machine, a type of container, or the model for its cloud's own terms. */
export const placement = struct({ scope: text, directive: text }).transform(({ scope, directive }) => {
  if (scope === "#" || scope === "model-uuid" || /^[\da-f-]{36}$/.test(scope)) return directive;
  return [scope, directive].filter(Boolean).join(":");
});

export const directive = struct({ pool: text, size: whole, count: whole }).transform(({ pool, size, count }) =>
  [pool, size && `${size}M`, count].filter(Boolean).join(","),
);

/** Refuses whichever of these has a value. */
export function refuseGiven(fields: Readonly<Record<string, unknown>>, hint?: string): void {
  const sizes = mapValues(fields, (value) => (typeof value === "object" ? Object.keys(value ?? {}).length : value));
  for (const [name, size] of Object.entries(sizes)) if (size) refuse(`"${name}"`, hint);
}
