/** What the tables of status and of storage share. */
import { sortKey } from "../../base/names.ts";
import type { StatusEntry } from "../../protocol/status.ts";
import type { Cell } from "./table.ts";
import type { Color } from "./text.ts";

export const healthy = ["active", "idle", "started", "running", "executing", "attached"];
const broken = ["error", "blocked", "down", "lost", "failed", "provisioning error"];

export function colored({ current }: StatusEntry): Cell {
  const color: Color = healthy.includes(current) ? "green" : broken.includes(current) ? "red" : "yellow";
  return { text: current, color };
}

export function sorted<T>(record: Readonly<Record<string, T>>): [string, T][] {
  const keyed = Object.entries(record).map((entry) => ({ entry, key: sortKey(entry[0]) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ entry }) => entry);
}
