/** A model's timeline, the controller's metrics, and the names that a shell completes. */
import * as z from "zod";
import type { Happening } from "../model/history.ts";
import { model, text } from "./fields.ts";

const wallTime = z.int().min(0).optional();

export const historyCalls = {
  history: z.object({
    model,
    entities: z.array(text).max(100).default([]),
    since: wallTime,
    until: wallTime,
    last: z.int().min(1).max(20_000).default(50),
  }),
  metrics: z.object({}),
  "entity-names": z.object({
    model,
    kinds: z.array(z.enum(["application", "unit", "machine", "storage", "action", "option"])).max(6),
    /** The application or unit whose actions or options are wanted. */
    of: text.default(""),
    prefix: text.default(""),
  }),
};

export type HistoryEntry = Happening & Readonly<{ /** Wall time. */ time: number }>;

export interface HistoryResults {
  /** Oldest first. */
  history: readonly HistoryEntry[];
  /** In Prometheus' text format. */
  metrics: string;
  "entity-names": readonly string[];
}
