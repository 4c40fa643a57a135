/** A node's events. MAAS keeps them across releases, so only those since its latest allocation count. */
import { oneLine } from "../words.ts";
import type { Api } from "./api.ts";
import { type EventRecord, eventPage, type NodeRecord } from "./shapes.ts";

const pageSize = 200;
const mostPages = 10;

export interface History {
  /** Oldest first. */
  readonly events: readonly EventRecord[];
  /** What the latest `allocate` call said, or undefined if that is too long ago to be found. */
  readonly comment: string | undefined;
}

export async function readHistory(api: Api, { system_id: id, hostname }: NodeRecord): Promise<History> {
  const events: EventRecord[] = [];
  for (let pages = 0; pages < mostPages; pages++) {
    const page = await api.json(eventPage, {
      doing: `read the events of ${hostname}`,
      path: ["events"],
      op: "query",
      fields: { id, level: "DEBUG", limit: pageSize, before: events[0]?.id },
    });
    for (const event of page.events.slice(0, pageSize)) {
      // Its description is "(USER) - COMMENT".
      if (event.type === "User acquiring node")
        return { events, comment: event.description.replace(/^\(.*?\)( - )?/, "") };
      events.unshift({ ...event, description: oneLine(api.scrub(event.description)) });
    }
    if (page.events.length < pageSize) break;
  }
  return { events, comment: undefined };
}

export function formatEvent({ type, description }: EventRecord): string {
  return description ? `${type}: ${description}` : type;
}

export const isNotable = ({ level }: EventRecord): boolean => level !== "DEBUG";

/** Taken for UTC, which it is on most servers. NaN if it cannot be read. */
export function timeOf({ created }: EventRecord): number {
  return Date.parse(`${created.replace(".", "")} GMT`);
}
