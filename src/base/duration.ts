import { GrigriError } from "./errors.ts";

const unitMs: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads Go's notation, as Juju does: `90s`, `1h30m`, `0.5s`, `0`. */
export function parseDuration(text: string): number {
  if (text === "0") return 0;
  if (!/^(\d{1,9}(\.\d{1,9})?(ms|s|m|h)){1,4}$/.test(text)) {
    throw new GrigriError("invalid", `"${text}" is not a duration`, { hint: "give a unit, as in 30s, 10m or 1h30m" });
  }
  // Planners read settings such as `5m` at every step.
  const [, whole, unit = ""] = /^(\d+)(s|m|h)$/.exec(text) ?? [];
  if (whole) return Number(whole) * (unitMs[unit] ?? 0);
  const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  return Math.round(parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (unitMs[unit] ?? 0), 0));
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  const shown = Object.entries(parts).filter(([, count]) => count > 0);
  return shown.map(([unit, count]) => `${count}${unit}`).join("") || "0s";
}
