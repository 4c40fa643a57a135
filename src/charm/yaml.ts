/** The only importer of the YAML library. It gives the syntax; types, aliases, merges and limits are decided here. */

import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  Scalar,
  type SchemaOptions,
  stringify,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { GrigriError } from "../base/errors.ts";
import { unicodeEscape } from "../base/text.ts";
import { Findings, quote } from "./findings.ts";
import { readBareScalar } from "./scalars.ts";
import { type Field, type Fields, type Tree, toValue } from "./tree.ts";

const yamlLimits = {
  characters: 8 * 2 ** 20,
  /** Words, punctuation marks and runs of spaces. These, not characters, set the time that parsing takes. */
  tokens: 500_000,
  depth: 64,
  /** The characters that a file stands for once each alias is replaced by its value. */
  expanded: 16 * 2 ** 20,
} as const;

/** What each value adds to the expanded size, besides its text. */
const valueWeight = 16;

type Locate = (offset: number) => string;

function refusal(at: string, message: string, hint: string): GrigriError {
  return new GrigriError("invalid", message, { problems: [{ at, message, hint }] });
}

function tooDeep(at: string): GrigriError {
  return refusal(at, `values are nested more than ${yamlLimits.depth} deep`, "flatten them, or close an open bracket");
}

/** Feeds the parser by hand, to stop at a limit without reading the rest. */
function* tokenize(text: string, lines: LineCounter, locate: Locate): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > yamlLimits.depth + 2) throw tooDeep(locate(parser.offset));
    if (++tokens > yamlLimits.tokens) {
      throw refusal(locate(parser.offset), `the file has over ${yamlLimits.tokens} YAML tokens`, "make it smaller");
    }
  }
  yield* parser.end();
}

/** The library blames a key for a tab before the first item of its list. */
const tabUnderKey = /^[^\n#]*:[ \t]*(#.*)?\n([ \t]*(#.*)?\n)* *\t/;

/** What shows that a file is not YAML yet. */
const unfinished = [
  [/^<{7} /m, "this is a merge conflict", "resolve it, and remove the lines that mark it"],
  [/^ *\{%/m, "this is a template's statement", "render the template, and give the result"],
  [/^<(!doctype html|html)/i, "this is a web page", "download the raw file"],
] as const;

function syntaxError(error: YAMLError, text: string, locate: Locate): GrigriError {
  const [offset] = error.pos;
  const lineStart = offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
  const tab = /^ *\t/.exec(text.slice(lineStart)) ?? tabUnderKey.exec(text.slice(lineStart, lineStart + 4096));
  if (tab || error.code === "TAB_AS_INDENT") {
    const at = locate(tab ? lineStart + tab[0].length - 1 : offset);
    return refusal(at, "a tab is used for indentation", "indent with spaces");
  }
  for (const [sign, message, hint] of unfinished) {
    const found = text.slice(lineStart, Math.max(error.pos[1], lineStart + 20)).search(sign);
    if (found >= 0) return refusal(locate(lineStart + found), message, hint);
  }
  const [line = ""] = text.slice(lineStart).split("\n", 1);
  if (line.startsWith("```")) return refusal(locate(lineStart), "this is a Markdown fence", "remove the ``` lines");
  const pasted = line.indexOf("\u00a0");
  if (pasted >= 0) return refusal(locate(lineStart + pasted), "this is a no-break space", "type an ordinary space");
  // The library quotes the source after a colon, and the source may hold a password.
  const [cause = ""] = error.message.split(/: | \\/);
  const hint =
    error.code === "BAD_DQ_ESCAPE"
      ? "use single quotes, or double the backslash"
      : 'line up the indentation, close each quote and bracket, and quote any value that holds ": " or starts with a sign';
  return refusal(locate(offset), `bad YAML: ${cause.charAt(0).toLowerCase()}${cause.slice(1)}`, hint);
}

/** Turns one file's syntax into trees. An alias shares its anchor's tree, and is charged that tree's full size. */
class TreeBuilder {
  private readonly anchors = new Map<string, { tree: Tree; size: number; height: number }>();
  private size = 0;
  private deepest = 0;
  private readonly file: string;
  private readonly locate: Locate;
  private readonly findings: Findings;

  constructor(file: string, locate: Locate, findings: Findings) {
    this.file = file;
    this.locate = locate;
    this.findings = findings;
  }

  build(node: ParsedNode | null, depth: number, nearby: string): Tree {
    if (node === null) return { kind: "null", file: this.file, at: nearby };
    const at = this.locate(node.range[0]);
    if (isAlias(node)) {
      const anchor = this.anchors.get(node.source);
      if (!anchor) {
        throw refusal(at, "this alias has no complete anchor above it", 'define "&name" first, or quote the value');
      }
      this.charge(anchor.size, depth + anchor.height, at);
      return anchor.tree;
    }
    const before = { size: this.size, deepest: this.deepest };
    this.deepest = 0;
    this.charge(valueWeight + (isScalar(node) ? node.source.length : 0), depth, at);
    const tree = this.content(node, depth, at);
    if (node.anchor)
      this.anchors.set(node.anchor, { tree, size: this.size - before.size, height: this.deepest - depth });
    this.deepest = Math.max(this.deepest, before.deepest);
    return tree;
  }

  private charge(size: number, depth: number, at: string): void {
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (depth > yamlLimits.depth) throw tooDeep(at);
    if (this.size > yamlLimits.expanded) {
      throw refusal(at, `aliases expand the file past ${yamlLimits.expanded / 2 ** 20} MiB`, "use fewer aliases");
    }
  }

  private content(node: Exclude<ParsedNode, { source: string; resolve: unknown }>, depth: number, at: string): Tree {
    const { file } = this;
    const tag = node.tag?.replace("tag:yaml.org,2002:", "!!");
    if (tag && !/^!(!(str|int|float|bool|null|map|seq))?$/.test(tag)) {
      this.findings.problem(at, "YAML tags are not supported", 'quote a value that starts with "!"');
    }
    if (isMap(node)) return { kind: "map", file, at, fields: this.fields(node, depth + 1, at) };
    if (!isScalar(node)) {
      return { kind: "list", file, at, items: node.items.map((item) => this.build(item, depth + 1, at)) };
    }
    const bare = tag ? tag !== "!!str" && tag !== "!" : node.type === "PLAIN";
    if (bare && readBareScalar(node.source) === null) return { kind: "null", file, at };
    return { kind: "scalar", file, at, text: node.source, bare };
  }

  private fields(map: YAMLMap.Parsed, depth: number, nearby: string): Fields {
    const fields = new Map<string, Field>();
    const written = new Map<string, string>();
    for (const pair of map.items) {
      const key = this.build(pair.key, depth, nearby);
      const at = pair.key ? this.locate(pair.key.range[0]) : nearby;
      const value = this.build(pair.value, depth, at);
      const name = key.kind === "scalar" ? key.text : isScalar(pair.key) ? pair.key.source : undefined;
      if (name === undefined) {
        this.findings.problem(at, "a key must be a single value", 'quote a value that starts with "{" or "["');
      } else if (key.kind === "scalar" && key.bare && name.includes(":\u00a0")) {
        this.findings.problem(at, "a no-break space follows this key", "type an ordinary space");
      } else if (name === "<<" && key.kind === "scalar" && key.bare) {
        this.merge(fields, value, at);
      } else if (written.has(name)) {
        this.findings.problem(at, `duplicate key ${quote(name)}`, `remove it, or the first at ${written.get(name)}`);
      } else {
        written.set(name, at);
        fields.set(name, { at, value });
      }
    }
    return fields;
  }

  /** A map's own keys win over merged ones, and earlier sources over later. */
  private merge(fields: Map<string, Field>, sources: Tree, at: string): void {
    for (const source of sources.kind === "list" ? sources.items : [sources]) {
      if (source.kind !== "map") this.findings.problem(at, '"<<" can only merge maps', "give it an alias of a map");
      else for (const [name, field] of source.fields) if (!fields.has(name)) fields.set(name, field);
    }
  }
}

/**
 * Each document that is not empty. Returns undefined after a fault that makes the rest unreadable; lesser ones, such
 * as a duplicate key, are only recorded.
 */
export function readTrees(source: string, file: string, findings: Findings): Tree[] | undefined {
  if (source.length > yamlLimits.characters) {
    return findings.problem(file, `the file is larger than ${yamlLimits.characters / 2 ** 20} MiB`, "make it smaller");
  }
  // Files that were joined into one each bring their own byte-order mark.
  const text = source.replaceAll(/\r\n?/g, "\n").replaceAll(/(?<=^|\n)\uFEFF/g, "");
  const lines = new LineCounter();
  const locate: Locate = (offset) => {
    const { line, col } = lines.linePos(offset);
    return `${file}:${line}:${col}`;
  };
  return findings.attempt(file, () => {
    // The library's own check for duplicate keys takes quadratic time.
    const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false, merge: false });
    const builder = new TreeBuilder(file, locate, findings);
    const trees: Tree[] = [];
    for (const { errors, contents } of composer.compose(tokenize(text, lines, locate), true, text.length)) {
      // Errors after the first are mostly its echoes.
      const [first] = errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
      if (first) throw syntaxError(first, text, locate);
      trees.push(builder.build(contents, 0, file));
    }
    return trees.filter((tree) => tree.kind !== "null");
  });
}

/** The one document of a file, or undefined if it is empty or unreadable. */
export function readTree(text: string, file: string, findings: Findings): Tree | undefined {
  const [first, second] = readTrees(text, file, findings) ?? [];
  if (second) findings.problem(second.at, "the file holds a second YAML document", 'remove the "---" above this');
  return first;
}

/** One document as plain values; null if it is empty. */
export function readYaml(text: string, file: string): unknown {
  const findings = new Findings();
  const tree = readTree(text, file, findings);
  findings.settle(`cannot read ${file}`);
  return tree ? toValue(tree) : null;
}

function quoted(text: string): Scalar {
  return Object.assign(new Scalar(text), { type: Scalar.QUOTE_DOUBLE });
}

/** What a terminal obeys, and what YAML 1.1 takes for line ends. The library writes these as they are. */
const unprintable = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff\p{Bidi_Control}]/gu;

function write(value: unknown, schema: SchemaOptions): string {
  const layout = { lineWidth: 0, indentSeq: false, doubleQuotedAsJSON: true, aliasDuplicateObjects: false };
  const text = stringify(value, { ...schema, ...layout });
  return text.replaceAll(unprintable, unicodeEscape);
}

/** The library's block form loses leading blank space, and only double quotes can hold an escape. */
function needsQuotes(text: string): boolean {
  return /^(\s|<<$|=$)/.test(text) || text.search(unprintable) >= 0;
}

/** Quotes whatever Go's or Python's reader would take for something other than a string. */
export function writeYaml(root: unknown): string {
  const convert = (value: unknown): unknown => {
    if (typeof value === "string") return needsQuotes(value) || readBareScalar(value) !== value ? quoted(value) : value;
    if (Array.isArray(value)) return value.map(convert);
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return new Map(entries.map(([key, item]) => [convert(key), convert(item)]));
  };
  return write(convert(root), { compat: "yaml-1.1" });
}

/** Writes a tree with each scalar spelt as it was read, so that a bare `1.30` does not become `1.3`. */
export function writeTree(root: Tree): string {
  const convert = (tree: Tree): unknown => {
    switch (tree.kind) {
      case "null":
        return "null";
      case "scalar":
        return tree.bare && !needsQuotes(tree.text) ? tree.text : quoted(tree.text);
      case "list":
        return tree.items.map(convert);
      case "map":
        return new Map([...tree.fields].map(([key, { value }]) => [quoted(key), convert(value)]));
    }
  };
  return write(convert(root), { schema: "failsafe" });
}
