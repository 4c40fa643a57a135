/** Parameters that fit an operation's schema and name what the stage has, so a new operation needs no sample. */
import { sampleKey } from "../../src/base/authorized-keys.fixture.ts";
import type { Chance } from "../sim/scheduler.ts";
import { pick, spoilValue } from "./mutate.ts";
import { bundle } from "./samples.ts";

const units = ["web/0", "db/0", "web/1", "web/leader"];
const hash = "c".repeat(64);

/** The first row whose pattern fits the field's path counts. Paths are in lower case, as in `args.unit-tag`. */
const meanings: readonly (readonly [RegExp, readonly unknown[]])[] = [
  [/\byaml$/, [JSON.stringify(bundle)]],
  [/yaml$/, ["", "web: {title: 1.30, trust: true}"]],
  [/(config|set|settings|reset|options|keys)\.key$/, ["title", "value", "debug", "key", "no-proxy", "extra-info"]],
  [/(bindings|endpoints)\.key$/, ["", "in", "out", "admin"]],
  [/(storage|constraints)\.key$|store$/, ["data", "data", "mem"]],
  [/resources\.key$/, ["seed"]],
  [/(charms|names)\.key$/, ["web", "front"]],
  [/definitions\.key$|sha256$|\bcharm$/, [hash]],
  [/\.key$/, ["title", "times", "words", "deep"]],
  [/bindings/, ["alpha"]],
  [/content|\.data/, ["AAAA"]],
  [/(params|parameters)\.value$/, [2, "a few short words and then some more of them", { list: [1] }]],
  [/storage\.value$/, ["1G", "2", "rootfs,1"]],
  [/\.value$/, ["1", "true", "a"]],
  [/model-tag$/, ["<model>"]],
  [/(user|owner|auth)-tag$/, ["user-bob", "user-admin"]],
  [/cloud-tag$/, ["cloud-sim"]],
  [/application-tag$/, ["application-web"]],
  [/unit-tag$|receiver$/, ["unit-web-0", "unit-web-1"]],
  [/storage-tag$/, ["storage-data-0"]],
  [/machine-tags$/, ["machine-1"]],
  [/credentials\.tag$/, ["cloudcred-sim_admin_me"]],
  [
    /tag$/,
    "application-web unit-web-0 machine-0 user-bob cloud-sim storage-data-0 action-2 operation-1 <model>".split(" "),
  ],
  [/model$/, ["m"]],
  [/application(s|name)?$|\bof$/, ["web", "web", "db", "fresh"]],
  [/units?$|target$/, units],
  [/entit(y|ies)$|only$|patterns$/, ["web", "web/0", "0", "w*", "application-web"]],
  [/machines?$|machine-id$|parent-id$/, ["0", "1"]],
  [/\bto$|placement$|directive$/, ["0", "lxd:1", "lxd"]],
  [/scope$/, ["#", "lxd"]],
  [/ends$|\brelation$/, ["web:in", "db:out", "web:out", "db:in"]],
  [/endpoints?$/, ["in", "out", "web:out", "db:in"]],
  [/cidrs?$/, ["10.0.0.0/8", "::/0"]],
  [/ids$|attachstorage$/, ["data/0"]],
  [/user(name)?$|owner$/, ["bob", "carol", "web/0", "web"]],
  [/level$|access$/, ["read", "write", "add-model", "login"]],
  [/secret$|label$|uri$/, ["vault"]],
  [/actions?$|actions\.name$/, ["poke"]],
  [/constraints$/, ["mem=1G cores=1"]],
  [/base$/, ["debian@12"]],
  [/architecture$/, ["amd64"]],
  [/cloud$|\btype$/, ["sim"]],
  [/region$/, ["default"]],
  [/provider$|pool$/, ["sim", "rootfs"]],
  [/url$|reference$/, ["local:sim-0", "ch:amd64/sim-1"]],
  [/keys$/, [sampleKey("a"), "extra-info"]],
  [/destination$/, ["me@host.invalid"]],
  [/address$/, ["10.0.9.9"]],
  [/\bid$/, ["a".repeat(20)]],
  [/password$/, ["short"]],
  [/name$/, ["fresh", "sim", "vault", "data", "seed"]],
];

/** `known` has values for fields by name, and for `<model>`. */
export function fitting(chance: Chance, schema, known: Readonly<Record<string, unknown>>, path = ""): unknown {
  const { def } = schema._zod;
  const inner = (of, at = path): unknown => fitting(chance, of, known, at);
  const some = <T>(make: () => T): T[] => Array.from({ length: pick(chance, [1, 1, 1, 2]) }, make);
  const name = path.slice(path.lastIndexOf(".") + 1);
  if (Object.hasOwn(known, name)) return known[name];
  switch (def.type) {
    case "object":
      return Object.fromEntries(
        Object.entries(def.shape).map(([key, field]) => [key, inner(field, `${path}.${key.toLowerCase()}`)]),
      );
    case "optional":
    case "default":
    case "nullable": {
      // In Juju's API every field may be left out, and these seldom are.
      const isNeeded = /(application|tag|url|name|entit(y|ies)|args|changes|receiver|label|yaml)s?$/.test(path);
      if (chance.happens(isNeeded || path.split(".").length === 2 ? 0.7 : 0.3)) return inner(def.innerType);
      return def.type === "nullable" ? null : undefined;
    }
    case "pipe":
      return inner(def.out._zod.def.type === "transform" ? def.in : def.out);
    case "union":
      return inner(pick(chance, def.options));
    case "array":
      return some(() => inner(def.element));
    case "tuple":
      return def.items.map((item) => inner(item));
    case "record":
      if (chance.happens(0.4)) return {};
      return Object.fromEntries(some(() => [inner(def.keyType, `${path}.key`), inner(def.valueType, `${path}.value`)]));
    case "enum":
      return pick(chance, Object.values(def.entries));
    case "literal":
      return def.values[0];
    case "boolean":
      return chance.happens(0.3);
    case "number":
      return pick(chance, [0, 1, 1, 2]);
    default: {
      const word = chance.pick(meanings.find(([pattern]) => pattern.test(path))?.[1] ?? []) ?? "word";
      return typeof word === "string" && Object.hasOwn(known, word) ? known[word] : word;
    }
  }
}

/** A third are left as they are, so that the model moves on and holds what the spoilt ones then meet. */
export function parametersFor(chance: Chance, schema, known: Readonly<Record<string, unknown>>): unknown {
  const sound = JSON.parse(JSON.stringify(fitting(chance, schema, known) ?? {}));
  return chance.happens(0.33) ? sound : spoilValue(chance, sound, 500);
}
