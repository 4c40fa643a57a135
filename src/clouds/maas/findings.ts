import type { Check } from "../../base/checks.ts";
import { asGrigriError } from "../../base/errors.ts";
import type { Meaning } from "./faults.ts";

export const ok = (name: string, message: string): Check => ({ name, result: "ok", message });

export function finding(name: string, result: Check["result"], error: unknown): Check {
  const { message, detail, hint } = asGrigriError(error);
  return { name, result, message, detail, hint };
}

export function found(name: string, result: Check["result"], { cause, advice }: Meaning): Check {
  return { name, result, message: cause, hint: advice };
}
