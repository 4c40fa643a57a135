/** config.yaml, or `config` in charmcraft.yaml. */
import type { ConfigValue, OptionSpec } from "./definition.ts";
import { quote } from "./findings.ts";
import { parseTyped } from "./options.ts";
import { readBareScalar } from "./scalars.ts";
import { type Field, get, type Tree, type TreeReader } from "./tree.ts";

const types = ["string", "int", "float", "boolean", "secret"] as const;

function readDefault(
  read: TreeReader,
  name: string,
  type: OptionSpec["type"],
  tree: Tree | undefined,
): ConfigValue | undefined {
  const what = `the default of option ${quote(name)}`;
  // Charms write "" for "no default", whatever the type.
  if (tree?.kind === "scalar" && tree.text === "" && type !== "string") return undefined;
  const number = tree?.kind === "scalar" && tree.bare ? readBareScalar(tree.text) : undefined;
  if (tree && typeof number === "number" && (type === "int" || type === "float")) {
    if (!Number.isFinite(number)) {
      read.findings.warn(tree.at, `${what} is not a finite number, so the option starts unset`);
      return undefined;
    }
    if (type === "float" || Number.isSafeInteger(number)) return number;
    if (Number.isInteger(number)) {
      // Such a default means "no limit". Rounding up instead would overflow the charm's 64-bit integer.
      const nearest = Math.sign(number) * Number.MAX_SAFE_INTEGER;
      read.findings.warn(tree.at, `${what} is too large to hold exactly, so it is ${nearest}`);
      return nearest;
    }
  }
  return read.parsed(tree, what, (text) => parseTyped(type, name, text));
}

function readSpec(read: TreeReader, name: string, { value }: Field): OptionSpec {
  const fields = read.map(value, `option ${quote(name)}`);
  read.unknownKeys(fields, ["type", "default", "description"]);
  const type = read.choice(get(fields, "type"), `the type of option ${quote(name)}`, types) ?? "string";
  const description = read.text(get(fields, "description"), '"description"') ?? "";
  const fallback = readDefault(read, name, type, get(fields, "default"));
  return fallback === undefined ? { type, description } : { type, default: fallback, description };
}

export function readOptionSpecs(read: TreeReader, tree: Tree | undefined): Record<string, OptionSpec> {
  const fields = read.map(tree, "the charm's config");
  for (const [key, { at }] of read.unknownKeys(fields, ["options"])) {
    if (!fields.has("options")) read.findings.warn(at, `${quote(key)} is ignored: options go under "options:"`);
  }
  const options = [...read.map(get(fields, "options"), '"options"')];
  return Object.fromEntries(options.map(([name, field]) => [name, readSpec(read, name, field)]));
}
