/** A YAML document with aliases and merges resolved, in which each value remembers its place and its spelling. */
import { closest } from "../base/suggest.ts";
import { type Findings, quote } from "./findings.ts";
import { readBareScalar, readBoolean } from "./scalars.ts";

interface Placed {
  readonly file: string;
  /** `file:line:column`. */
  readonly at: string;
}

export interface Scalar extends Placed {
  readonly kind: "scalar";
  readonly text: string;
  /** Without quotes, so that it may stand for a number or a boolean. */
  readonly bare: boolean;
}

/** `at` is the key's place. */
export interface Field {
  readonly at: string;
  readonly value: Tree;
}
export type Fields = ReadonlyMap<string, Field>;

export type Tree =
  | Scalar
  | (Placed & { readonly kind: "null" })
  | (Placed & { readonly kind: "list"; readonly items: readonly Tree[] })
  | (Placed & { readonly kind: "map"; readonly fields: Fields });

export function toValue(tree: Tree): unknown {
  switch (tree.kind) {
    case "null":
      return null;
    case "scalar":
      return tree.bare ? readBareScalar(tree.text) : tree.text;
    case "list":
      return tree.items.map(toValue);
    case "map":
      return Object.fromEntries([...tree.fields].map(([key, { value }]) => [key, toValue(value)]));
  }
}

/** A key's value. A key with nothing after it counts as absent. */
export function get(fields: Fields, key: string): Tree | undefined {
  const value = fields.get(key)?.value;
  return value?.kind === "null" ? undefined : value;
}

/** Takes typed values out of a tree. A wrong type is recorded and then reads as absent, so that reading goes on. */
export class TreeReader {
  readonly findings: Findings;

  constructor(findings: Findings) {
    this.findings = findings;
  }

  map(tree: Tree | undefined, what: string): Fields {
    if (tree?.kind === "map") return tree.fields;
    this.mismatch(tree, what, "a map", 'write "key: value" lines, with a space after each colon');
    return new Map();
  }

  list(tree: Tree | undefined, what: string): readonly Tree[] {
    if (tree?.kind === "list") return tree.items;
    this.mismatch(tree, what, "a list", 'write [a, b], or start each line with "- "');
    return [];
  }

  /** A lone value stands for a list of one. */
  oneOrMore(tree: Tree | undefined, what: string): readonly Tree[] {
    return tree?.kind === "scalar" ? [tree] : this.list(tree, what);
  }

  /** As it was written: a bare `1.30` stays `1.30`. */
  text(tree: Tree | undefined, what: string): string | undefined {
    if (tree?.kind === "scalar") return tree.text;
    return this.mismatch(tree, what, "a single value", 'put it in quotes, or after "|" if it has several lines');
  }

  /** Passes the text to a parser, and records what that throws. */
  parsed<T>(tree: Tree | undefined, what: string, parse: (text: string) => T): T | undefined {
    const text = this.text(tree, what);
    return tree && text !== undefined ? this.findings.attempt(tree.at, () => parse(text)) : undefined;
  }

  flag(tree: Tree | undefined, what: string): boolean | undefined {
    const value = tree?.kind === "scalar" ? readBoolean(tree.text.trim()) : undefined;
    return value ?? this.mismatch(tree, what, "a boolean", "write true or false");
  }

  count(tree: Tree | undefined, what: string): number | undefined {
    if (tree?.kind === "scalar" && /^\d{1,9}(\.0+)?$/.test(tree.text.trim())) return Number(tree.text);
    if (tree?.kind === "scalar" && /^\d+$/.test(tree.text))
      return this.findings.problem(tree.at, `${what} is too large`, "write at most 9 digits");
    return this.mismatch(tree, what, "a whole number", "write 0 or more, in digits");
  }

  choice<T extends string>(tree: Tree | undefined, what: string, choices: readonly T[]): T | undefined {
    const value = choices.find((choice) => tree?.kind === "scalar" && tree.text === choice);
    if (value !== undefined) return value;
    const text = tree?.kind === "scalar" ? tree.text : "";
    // Options say "int" where actions say "integer", and people write "bool" for both.
    const overlaps = (choice: string): boolean =>
      text.length > 2 && (choice.startsWith(text) || text.startsWith(choice));
    const likely = closest(text, choices) ?? choices.find(overlaps);
    return this.mismatch(tree, what, `one of ${choices.join(", ")}`, likely ? `did you mean "${likely}"?` : "pick one");
  }

  /** Notes keys that are near a known one, and returns the other unknown keys. */
  unknownKeys(fields: Fields, known: readonly string[]): [string, Field][] {
    return [...fields].filter(([key, { at }]) => {
      if (known.includes(key)) return false;
      const likely = closest(key, known);
      if (likely) this.findings.slip(at, `unknown key ${quote(key)} is ignored`, `did you mean "${likely}"?`);
      return !likely;
    });
  }

  warnOfUnknownKeys(fields: Fields, known: readonly string[]): void {
    for (const [key, { at }] of this.unknownKeys(fields, known)) {
      this.findings.warn(at, `unknown key ${quote(key)} is ignored`);
    }
  }

  private mismatch(tree: Tree | undefined, what: string, expected: string, hint: string): undefined {
    if (tree === undefined || tree.kind === "null") return;
    // A scalar's text is left out: it may be a password on a badly indented line.
    const found = tree.kind === "scalar" ? "" : `, not a ${tree.kind}`;
    this.findings.problem(tree.at, `${what} must be ${expected}${found}`, hint);
  }
}
