/** Times as Juju writes them. Intl is avoided, because it is slow to load. */

/** Minutes east of UTC at that moment. */
export type Zone = (time: number) => number;

export const utcZone: Zone = () => 0;
export const localZone: Zone = (time) => -new Date(time).getTimezoneOffset();

const months = "JanFebMarAprMayJunJulAugSepOctNovDec";

export interface WallTime {
  /** `2024-03-23` */
  readonly date: string;
  /** `12:36:37` */
  readonly clock: string;
  /** `.250` */
  readonly fraction: string;
  /** `Z` or `+05:30` */
  readonly offset: string;
}

export function wallTime(time: number, zone: Zone): WallTime {
  const minutes = zone(time);
  const iso = new Date(time + minutes * 60_000).toISOString();
  const distance = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  const offset = minutes === 0 ? "Z" : `${minutes < 0 ? "-" : "+"}${distance}`;
  return { date: iso.slice(0, 10), clock: iso.slice(11, 19), fraction: iso.slice(19, 23), offset };
}

/** Rewrites the controller's `12:36:37Z`. */
export function showTimestamp(timestamp: string, zone: Zone, now = Date.now()): string {
  const time = Date.parse(`1970-01-02T${timestamp}`);
  if (Number.isNaN(time)) return timestamp;
  const { clock, offset } = wallTime(time, () => zone(now));
  return clock + offset;
}

/** Rewrites the controller's `23 Mar 2024 12:36:37Z`. Under `--utc`, Juju also puts the date in ISO order. */
export function showSince(since: string, zone: Zone): string {
  const time = Date.parse(since);
  if (Number.isNaN(time)) return since;
  const { date, clock, offset } = wallTime(time, zone);
  const [year, month, day] = date.split("-");
  const monthName = months.slice(Number(month) * 3 - 3, Number(month) * 3);
  return `${zone === utcZone ? date : `${day} ${monthName} ${year}`} ${clock}${offset}`;
}

/** As in `2024-03-23 12:36:37Z`. */
export function showMoment(time: number, zone: Zone): string {
  const { date, clock, offset } = wallTime(time, zone);
  return `${date} ${clock}${offset}`;
}
