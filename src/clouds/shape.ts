/**
 * Checks a cloud's reply before it is believed, since a record that cannot be read would otherwise pass for one that is
 * not ours, and so for proof that ours is gone. This is not zod, which every bootstrap would then wait to load. Pure.
 */
import { oneLine } from "./words.ts";

/** Gives the value as its type promises, or throws what `conform` reports. */
export type Shape<T> = (value: unknown) => T;
export type Shaped<S> = S extends Shape<infer T> ? T : never;

type Fields = Readonly<Record<string, Shape<unknown>>>;
type Optional<F extends Fields> = { [K in keyof F]: undefined extends Shaped<F[K]> ? K : never }[keyof F];
type RecordOf<F extends Fields> = { readonly [K in Exclude<keyof F, Optional<F>>]: Shaped<F[K]> } & {
  readonly [K in Optional<F>]?: Shaped<F[K]>;
};

class Misfit extends Error {
  readonly path: (string | number)[] = [];
}

/** `refuse` is told where the fault is, and never the value there, which may be an instance's user data. */
export function conform<T>(shape: Shape<T>, value: unknown, refuse: (detail: string) => Error): T {
  try {
    return shape(value);
  } catch (error) {
    if (!(error instanceof Misfit)) throw error;
    throw refuse(`${oneLine(error.path.join(".")) || "the reply"} is not ${error.message}`);
  }
}

function within<T>(key: string | number, shape: Shape<T>, value: unknown): T {
  try {
    return shape(value);
  } catch (error) {
    if (error instanceof Misfit) error.path.unshift(key);
    throw error;
  }
}

/** `what` completes "is not ...". */
export function such<T>(what: string, fits: (value: unknown) => boolean): Shape<T> {
  return (value) => {
    if (fits(value)) return value as T;
    throw new Misfit(what);
  };
}

export const anything: Shape<unknown> = (value) => value;
export const text = such<string>("text", (value) => typeof value === "string");
export const id = such<string>("a name or an id", (value) => typeof value === "string" && value !== "");
export const number = such<number>("a number", Number.isFinite);
export const flag = such<boolean>("true or false", (value) => typeof value === "boolean");
const list = such<unknown[]>("a list", Array.isArray);
const map = such<Record<string, unknown>>("a map", (it) => typeof it === "object" && it !== null && !Array.isArray(it));

export function listOf<T>(item: Shape<T>): Shape<T[]> {
  return (value) => list(value).map((each, index) => within(index, item, each));
}

export function mapOf<T>(item: Shape<T>): Shape<Readonly<Record<string, T>>> {
  return (value) => Object.fromEntries(Object.entries(map(value)).map(([key, each]) => [key, within(key, item, each)]));
}

/** Other fields are kept, for a change that must send the whole record back. */
export function record<F extends Fields>(fields: F): Shape<RecordOf<F>> {
  const entries = Object.entries(fields);
  return (value) => {
    const read = { ...map(value) };
    for (const [key, shape] of entries) read[key] = within(key, shape, read[key]);
    return read as RecordOf<F>;
  };
}

export function field<T>(key: string, shape: Shape<T>): Shape<T> {
  return (value) => within(key, shape, map(value)[key]);
}

/** It must be there, if only to say "none". */
export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  return (value) => (value === null ? null : shape(value));
}

/** `usual` stands for null, and for a field that is left out. */
export function or<T, const U = T>(shape: Shape<T>, usual: U): Shape<T | U> {
  return (value) => (value === undefined || value === null ? usual : shape(value));
}

export const optional = <T>(shape: Shape<T>): Shape<T | undefined> => or(shape, undefined);
export const anyOf = <T>(item: Shape<T>): Shape<readonly T[]> => or<T[], T[]>(listOf(item), []);

/** `usual` stands for whatever does not fit. Only for what proves neither whose a thing is nor that it is gone. */
export function loose<T, const U = T>(shape: Shape<T>, usual: U): Shape<T | U> {
  const read = or(shape, usual);
  return (value) => {
    try {
      return read(value);
    } catch (error) {
      if (error instanceof Misfit) return usual;
      throw error;
    }
  };
}

export const words: Shape<string> = loose(text, "");
export const strings = mapOf(text);
export const named = record({ name: text });
