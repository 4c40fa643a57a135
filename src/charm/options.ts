import { own } from "../base/records.ts";
import { parseSecretUri } from "../base/secrets.ts";
import { suggest } from "../base/suggest.ts";
import type { CharmDefinition, Config, ConfigValue, OptionSpec } from "./definition.ts";
import { invalid, quote } from "./findings.ts";
import { readBareScalar, readBoolean, readNumber } from "./scalars.ts";

/** Reads a user's text as the type that the charm declares for that option. */
export function parseOption(charm: CharmDefinition, name: string, text: string): ConfigValue {
  const spec = own(charm.options, name);
  if (spec) return parseTyped(spec.type, name, text);
  const hint = suggest(name, Object.keys(charm.options)) ?? "this charm has no options";
  throw invalid(`charm "${charm.name}" has no option ${quote(name)}`, hint);
}

export function parseTyped(type: OptionSpec["type"], name: string, text: string): ConfigValue {
  const word = text.trim();
  const refuse = (expected: string, hint: string): never => {
    throw invalid(`option ${quote(name)} takes ${expected}, not ${quote(text)}`, hint);
  };
  switch (type) {
    case "string":
      return text;
    case "secret":
      if (word === "" || (word.startsWith("secret:") && parseSecretUri(word))) return word;
      // The text is left out: it may be the secret itself.
      throw invalid(`option ${quote(name)} takes a secret's URI`, 'give the secret:ID that "grigri add-secret" prints');
    case "boolean":
      return readBoolean(word) ?? refuse("a boolean", "give true or false");
    case "float":
      return readNumber(word) ?? refuse("a number", "write it as in 2 or 0.75");
    case "int": {
      const value = readNumber(word);
      if (value === undefined || !Number.isInteger(value)) return refuse("an integer", "give digits only, as in 8080");
      if (!Number.isSafeInteger(value)) return refuse("an integer smaller than 2^53", "give a smaller number");
      // Juju reads 0644 as octal in a file and as decimal on the command line.
      if (value === readBareScalar(word)) return value;
      return refuse("an integer with no leading zero", `write ${value}, or ${word.replace("0", "0o")} for octal`);
    }
  }
}

/** Every option of the charm: the user's value, else the default, else null. */
export function effectiveConfig(charm: CharmDefinition, config: Config): Record<string, ConfigValue | null> {
  return Object.fromEntries(
    Object.entries(charm.options).map(([name, spec]) => [name, own(config, name) ?? spec.default ?? null]),
  );
}
