/** actions.yaml, or `actions` in charmcraft.yaml. */
import type { ActionSpec } from "./definition.ts";
import { quote } from "./findings.ts";
import { readBareScalar, readNumber } from "./scalars.ts";
import { type Field, type Fields, get, type Tree, type TreeReader } from "./tree.ts";

type Schema = Record<string, unknown>;

const types = ["string", "integer", "number", "boolean", "array", "object", "null"] as const;
const textKeys = ["title", "description", "pattern", "format"];
const numberKeys = "minimum maximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties".split(
  " ",
);
const flagKeys = ["uniqueItems", "exclusiveMinimum", "exclusiveMaximum"];
const schemaKeys = ["items", "additionalItems", "additionalProperties", "not", "allOf", "anyOf", "oneOf"];
const schemaMapKeys = ["properties", "patternProperties", "definitions"];
const keywords = [
  ...["type", "default", "enum", "required", "dependencies", "examples"],
  ...[textKeys, numberKeys, flagKeys, schemaKeys, schemaMapKeys].flat(),
];
const ownKeys = ["params", "parallel", "execution-group"];

/** The value that its schema's `type` calls for, so that quotes around a number or a word change nothing. */
function typedValue(tree: Tree, type?: unknown): unknown {
  if (tree.kind === "null") return null;
  if (tree.kind === "list") return tree.items.map((item) => typedValue(item));
  if (tree.kind === "map")
    return Object.fromEntries([...tree.fields].map(([key, { value }]) => [key, typedValue(value)]));
  if (type === "string") return tree.text;
  const value = readBareScalar(tree.text);
  // JSON has no infinity.
  if (typeof value === "number" && !Number.isFinite(value)) return tree.text;
  return tree.bare || typeof value === (type === "integer" ? "number" : type) ? value : tree.text;
}

function readSchemas(read: TreeReader, tree: Tree | undefined, what: string): Schema {
  return Object.fromEntries(
    [...read.map(tree, what)].map(([name, { value }]) => [name, readSchema(read, read.map(value, quote(name)))]),
  );
}

/** A schema, a list of them, or a boolean that allows or forbids everything. */
function readNested(read: TreeReader, tree: Tree, what: string): unknown {
  if (tree.kind === "scalar") return read.flag(tree, what);
  if (tree.kind === "list") return tree.items.map((item) => readSchema(read, read.map(item, what)));
  return readSchema(read, read.map(tree, what));
}

/** Juju passes a default on unchecked, so one of the wrong type is only warned of. */
function readDefault(read: TreeReader, tree: Tree, type: unknown): unknown {
  const value = typedValue(tree, type);
  const found = Array.isArray(value) ? "array" : typeof value;
  const fits = type === "integer" ? Number.isInteger(value) : type === found;
  if (typeof type === "string" && value !== null && !fits)
    read.findings.warn(tree.at, `this default is not of type ${type}`);
  return value;
}

function readKeyword(read: TreeReader, key: string, { at, value }: Field, type: unknown): unknown {
  const what = quote(key);
  if (key === "$ref" || key === "$schema") {
    return read.findings.problem(at, `${what} is not allowed in an action`, "write the schema out in full");
  }
  if (key === "default") return readDefault(read, value, type);
  if (value.kind === "null") return undefined;
  if (key === "type") return type;
  if (key === "enum") return read.list(value, what).map((item) => typedValue(item, type));
  if (key === "required") return read.list(value, what).flatMap((item) => read.text(item, "a parameter's name") ?? []);
  if (textKeys.includes(key)) return read.text(value, what);
  if (flagKeys.includes(key)) return read.flag(value, what);
  if (schemaKeys.includes(key)) return readNested(read, value, what);
  if (schemaMapKeys.includes(key)) return readSchemas(read, value, what);
  if (!numberKeys.includes(key)) return typedValue(value);
  const number = value.kind === "scalar" ? readNumber(value.text) : undefined;
  return number ?? read.findings.problem(value.at, `${what} must be a number`, "write it in digits");
}

function readSchema(read: TreeReader, fields: Fields, known: readonly string[] = keywords): Schema {
  read.unknownKeys(fields, known);
  const declared = get(fields, "type");
  const choose = (tree: Tree | undefined): unknown => read.choice(tree, '"type"', types);
  const type = declared?.kind === "list" ? declared.items.map((item) => choose(item) ?? "null") : choose(declared);
  const entries = [...fields].map(([key, field]) => [key, readKeyword(read, key, field, type)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function readSpec(read: TreeReader, name: string, { at, value }: Field): ActionSpec {
  const what = `action ${quote(name)}`;
  if (!/^[a-z\d](?:[a-z\d-]*[a-z\d])?$/.test(name)) {
    read.findings.problem(at, `${what} has a bad name`, 'use lower-case letters and digits, with "-" between words');
  }
  const fields = read.map(value, what);
  const rest = new Map([...fields].filter(([key]) => !ownKeys.includes(key)));
  const description = read.text(get(fields, "description"), '"description"') ?? "No description";
  const schema = { type: "object", title: name, description, properties: {} };
  const params = get(fields, "params");
  return {
    description,
    parallel: read.flag(get(fields, "parallel"), '"parallel"') ?? false,
    executionGroup: read.text(get(fields, "execution-group"), '"execution-group"') ?? "",
    schema: {
      ...schema,
      ...readSchema(read, rest, [...keywords, ...ownKeys]),
      ...(params && { properties: readSchemas(read, params, '"params"') }),
    },
  };
}

export function readActionSpecs(read: TreeReader, tree: Tree | undefined, charm: string): Record<string, ActionSpec> {
  const actions = [...read.map(tree, "the charm's actions")];
  for (const [name, { at }] of actions) {
    if (/^juju(-|$)/.test(name) && !charm.startsWith("juju-"))
      read.findings.problem(at, `action ${quote(name)} has a reserved name`, 'drop "juju" from the name');
  }
  return Object.fromEntries(actions.map(([name, field]) => [name, readSpec(read, name, field)]));
}
