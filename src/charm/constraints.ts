import { own } from "../base/records.ts";
import { suggest } from "../base/suggest.ts";
import { invalid, quote } from "./findings.ts";
import { readBoolean, readSize } from "./scalars.ts";

interface Values {
  arch: string;
  container: string;
  cores: number;
  "cpu-power": number;
  /** In MiB. */
  mem: number;
  /** In MiB. */
  "root-disk": number;
  "root-disk-source": string;
  tags: readonly string[];
  "instance-role": string;
  "instance-type": string;
  spaces: readonly string[];
  "virt-type": string;
  zones: readonly string[];
  "allocate-public-ip": boolean;
  "image-id": string;
}

/** Null comes from `key=`, and cancels an inherited value. */
export type Constraints = { readonly [Key in keyof Values]?: Values[Key] | null };

interface Kind<T> {
  readonly expected: string;
  read(text: string): T | undefined;
}

const oneOf = (...choices: string[]): Kind<string> => ({
  expected: `one of ${choices.join(", ")}`,
  read: (text) => choices.find((choice) => choice === text),
});
const word: Kind<string> = { expected: "a name", read: (text) => text };
const whole: Kind<number> = {
  expected: "a whole number",
  read: (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined),
};
const size: Kind<number> = { expected: "a size such as 512M or 1.5G", read: readSize };
const list: Kind<readonly string[]> = {
  expected: "names with commas, and no spaces, between them",
  read: (text) => (text.split(",").some((item) => item === "" || item === "^") ? undefined : text.split(",")),
};

/** In the order that Juju prints them. */
const kinds: { readonly [Key in keyof Values]: Kind<Values[Key]> } = {
  arch: oneOf("amd64", "arm64", "ppc64el", "s390x", "riscv64"),
  container: oneOf("lxd", "kvm", "none"),
  cores: whole,
  "cpu-power": whole,
  mem: size,
  "root-disk": size,
  "root-disk-source": word,
  tags: list,
  "instance-role": word,
  "instance-type": word,
  spaces: list,
  "virt-type": word,
  zones: list,
  "allocate-public-ip": { expected: "true or false", read: readBoolean },
  "image-id": word,
};
const keys = Object.keys(kinds) as (keyof Values)[];
const otherToolsKeys: Readonly<Record<string, string>> = { memory: "mem", ram: "mem", cpu: "cores", disk: "root-disk" };

/** Reads `mem=4G cores=2`. A backslash keeps a space inside a value. */
export function parseConstraints(text: string): Constraints {
  const constraints: Record<string, unknown> = {};
  for (const pair of text.split(/(?<!\\)\s|(?<=\\)[^\S ]/).filter(Boolean)) {
    const equals = pair.indexOf("=");
    if (equals < 1) throw invalid(`constraint ${quote(pair)} is not key=value`, 'write them as in "mem=4G cores=2"');
    const key = pair.slice(0, equals).replace(/^cpu-cores$/, "cores");
    const written = pair.slice(equals + 1).replaceAll("\\ ", " ");
    const kind = own<Kind<unknown>>(kinds, key);
    if (!kind) throw invalid(`unknown constraint ${quote(key)}`, suggest(own(otherToolsKeys, key) ?? key, keys));
    if (key in constraints) throw invalid(`constraint "${key}" is given twice`, "keep one of them");
    if (/,[a-z-]+=/.test(written) && kind !== list) {
      throw invalid(`constraints in ${quote(pair)} are joined by a comma`, "put a space between constraints");
    }
    const value = written === "" ? null : kind.read(written);
    if (value === undefined) throw invalid(`constraint "${key}" cannot be ${quote(written)}`, `give ${kind.expected}`);
    if (written.endsWith("\\")) throw invalid(`constraint "${key}" ends in a backslash`, "remove the backslash");
    constraints[key] = value;
  }
  return constraints;
}

/** Equal constraints give equal text. */
export function formatConstraints(constraints: Constraints): string {
  const pairs = keys.flatMap((key) => {
    const value = constraints[key];
    if (value === undefined) return [];
    const unit = value !== null && kinds[key] === size ? "M" : "";
    return [`${key}=${String(value ?? "").replaceAll(" ", "\\ ")}${unit}`];
  });
  return pairs.join(" ");
}

/** For each key the last one to speak wins. The result holds no nulls. */
export function mergeConstraints(...weakestFirst: Constraints[]): Constraints {
  const spoken = weakestFirst.flatMap((each) => Object.entries(each)).filter(([, value]) => value !== undefined);
  return Object.fromEntries([...new Map(spoken)].filter(([, value]) => value !== null));
}
