import * as z from "zod";
import type { Finding, Verdict } from "../base/health.ts";

export const healthCalls = {
  doctor: z.object({ /** Also gather what a bug report needs. */ report: z.boolean().default(false) }),
};

export interface CheckUp {
  readonly clouds: readonly string[];
  readonly checks: readonly Verdict[];
  readonly findings: readonly Finding[];
}

/** Part of a bug report. */
export type Section = Readonly<{ title: string; lines: readonly string[] }>;

export type HealthResults = {
  /** With `sections`, everything has had the controller's secrets taken out. `now` is its clock as it replied. */
  doctor: CheckUp & Readonly<{ now: number; sections?: readonly Section[] }>;
};
