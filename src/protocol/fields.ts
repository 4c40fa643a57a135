/** The parts that operations' parameters are made of. */
import * as z from "zod";
import { mapOf } from "./collections.ts";
import { limits } from "./wire.ts";

export const text = z.string().max(4096);
export const names = z.array(text).max(limits.unitsPerCall);
/** A name, `owner/name` or UUID. */
export const model = text;
export const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
export const howMany = z.int().min(0).max(limits.unitsPerCall);
export const flag = z.boolean().default(false);
/** Values are text, read by the controller as the type that each key has. */
export const settings = mapOf(text, z.string()).default({});

/** A space for each endpoint. The key "" stands for every endpoint that has no key. */
export const bindings = mapOf(text, text).default({});
export const networks = z.array(text).max(100);
export const deployment = {
  model,
  /** Accept a base that the charm does not list. */
  force: flag,
  /** The user agrees to run the charms on a cloud without isolation. Otherwise that fails as `consent-required`. */
  allowUnisolated: flag,
  /** The charm may read the cloud's credential. In a bundle, only those applications that ask for it may. */
  trust: flag,
};
