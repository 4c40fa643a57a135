/** Keys of a model's configuration that are not settings. Juju keeps any, and some programs leave notes there. */
import { GrigriError } from "../../base/errors.ts";
import { without } from "../../base/records.ts";
import type { Config } from "../../charm/definition.ts";
import { quote } from "../../charm/findings.ts";
import { isModelKey, keysToReset, parseModelConfig } from "../../model/model-config.ts";
import { contentLimits } from "../../protocol/contents.ts";
import type { Params } from "./operation.ts";

/** Once a model has such a key, anyone who may change its configuration can change or reset that too. */
export function parseWithFreeform(
  held: Config,
  { set, reset, freeform }: Params<"set-model-config">,
): { config: Config; warnings: string[]; reset: string[] } {
  const isFree = (key: string): boolean => !isModelKey(key) && (freeform || Object.hasOwn(held, key));
  const free = Object.entries(set).filter(([key]) => isFree(key));
  const keys = free.map(([key]) => key);
  const { annotationCharacters, freeformKeys } = contentLimits;
  for (const [key, value] of free) {
    if (!/^[a-z][\w.-]{0,127}$/i.test(key)) throw new GrigriError("invalid", `${quote(key)} is not a valid key`);
    if (value.length > annotationCharacters)
      throw new GrigriError("too-large", `${key} is larger than ${annotationCharacters / 1024} KiB`);
  }
  if (new Set([...Object.keys(without(held, reset)).filter(isFree), ...keys]).size > freeformKeys)
    throw new GrigriError("too-large", `a model takes up to ${freeformKeys} keys that are not settings`);
  const { config, warnings } = parseModelConfig(without(set, keys));
  return {
    config: { ...config, ...Object.fromEntries(free) },
    warnings: [...warnings, ...keys.map((key) => `${key} is stored, but is not a model setting`)],
    reset: [...keysToReset(reset.filter((key) => !isFree(key))), ...reset.filter(isFree)],
  };
}
