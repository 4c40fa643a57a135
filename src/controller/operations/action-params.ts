/** An action's parameters, against the JSON Schema that its charm gives. */
import { runInNewContext } from "node:vm";
import { type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import { describeError, GrigriError, type Problem } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { suggest } from "../../base/suggest.ts";
import { isValues, type Values } from "../../base/tasks.ts";

/** The controller does nothing else meanwhile. */
const longestCheckMs = 1000;
/** These only say that something below them has failed. */
const summaries = new Set(["properties", "items", "additionalProperties", "patternProperties", "allOf"]);

/** As in Juju, defaults are filled in after the check: real charms have some that break their own schema. */
export function settleParams(action: string, schema: Values, given: Values): Values {
  const errors = validate(action, schema, given).filter(({ keyword }) => !summaries.has(keyword));
  const problems = errors.flatMap((error) => describe(error, schema) ?? []);
  if (errors.length === 0) return withDefaults(schema, given);
  throw new GrigriError("invalid", `the parameters do not fit action "${action}"`, { problems: problems.slice(0, 20) });
}

function validate(action: string, schema: Values, given: Values): OutputUnit[] {
  // The library writes on the schema that it is given.
  const check = (): OutputUnit[] => new Validator(structuredClone(schema) as Schema, "4", false).validate(given).errors;
  const before = process.cpuUsage();
  for (;;) {
    try {
      // A charm's `pattern` can take exponential time, and only a script can be interrupted.
      return runInNewContext("check()", { check }, { timeout: longestCheckMs });
    } catch (cause) {
      if (Object(cause).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") {
        const detail = describeError(cause);
        throw new GrigriError("invalid", `the charm's schema for action "${action}" is broken`, { cause, detail });
      }
    }
    // On a busy host the time may have gone to others, and it gets another try.
    if (process.cpuUsage(before).user / 1000 < longestCheckMs / 2) continue;
    throw new GrigriError("too-large", `the parameters of action "${action}" take too long to check`, {
      hint: `give shorter values, or simplify the "pattern" or "uniqueItems" in the charm's schema`,
    });
  }
}

function describe({ keyword, instanceLocation, error }: OutputUnit, schema: Values): Problem | undefined {
  const path = instanceLocation.split("/").slice(1).map(decodeURIComponent);
  const at = path.join(".") || undefined;
  if (keyword === "false") {
    const known = Object.keys(propertiesOf(path.slice(0, -1).reduce(schemaOf, schema)));
    const name = path.at(-1) ?? "";
    // The library also counts a known parameter as unknown once its value has failed.
    return known.includes(name) ? undefined : { at, message: "there is no such parameter", hint: suggest(name, known) };
  }
  const message = error
    .replace(
      /^Instance type (\S+) is invalid\. Expected (.*)\.$/,
      (_, given, wanted) => `expected ${wanted}, not ${given}`,
    )
    .replace(/^Instance does not have required property/, "missing")
    .replace(/^Instance/, "the value");
  const hint = keyword === "type" && error.endsWith('"string".') ? "--string-args takes values as they are" : undefined;
  return { at, message: message.replaceAll(/ +/g, " ").replace(/\.$/, ""), hint };
}

function propertiesOf({ properties }: Values): Values {
  return isValues(properties) ? properties : {};
}

function schemaOf(parent: Values, name: string): Values {
  const schema = own(propertiesOf(parent), name);
  return isValues(schema) ? schema : {};
}

function withDefaults(schema: Values, given: Values): Values {
  const filled = Object.keys(propertiesOf(schema)).flatMap((name): [string, unknown][] => {
    const inner = schemaOf(schema, name);
    const value = Object.hasOwn(given, name) ? given[name] : inner.default;
    if (value !== undefined) return [[name, isValues(value) ? withDefaults(inner, value) : value]];
    const nested = withDefaults(inner, {});
    return Object.keys(nested).length > 0 ? [[name, nested]] : [];
  });
  return { ...given, ...Object.fromEntries(filled) };
}
