/** A model's timeline. It is kept on disk only, so it is no table of the world. */

import { scrub } from "../base/scrub.ts";
import { cut } from "../base/text.ts";

/** Who acted: a user, grigri's own planners, a charm, or something outside, such as a cloud. */
export type Source = "user" | "grigri" | "charm" | "outside";

export type Happening = Readonly<{
  source: Source;
  /** The user's name, or the charm's unit. Empty for the other sources. */
  by: string;
  /** The applications, units, machines and storage that it concerns. */
  entities: readonly string[];
  what: string;
  /** A planner's reason, a user's command, or a failure's cause. */
  why: string;
}>;

export type HistoryEvent = Happening & Readonly<{ model: string /** Wall time. */; time: number }>;

export type HistoryQuery = Readonly<{
  model: string;
  /** With none, everything. An application includes its units, a unit its application, and a machine its containers. */
  entities: readonly string[];
  since?: number | undefined;
  until?: number | undefined;
  last: number;
}>;

/** Each source has its own share of a model's history, so that a restless charm cannot push out what users did. */
export const timelineLimits = { eventsPerSource: 5000, textLength: 500, entities: 50, linesPerCommand: 200 } as const;

function bounded(text: string): string {
  // Scrubbed before the cut, which could hide what a secret is known by.
  return cut(scrub(text.slice(0, 8 * timelineLimits.textLength)), timelineLimits.textLength, "...");
}

export function eventOf(model: string, time: number, { source, by, entities, what, why }: Happening): HistoryEvent {
  const named = [...new Set(entities)].slice(0, timelineLimits.entities);
  return { model, time, source, by, entities: named, what: bounded(what), why: bounded(why) };
}
