/** What every part agrees on about Juju's secrets: their names, content, policies and limits. */
import { GrigriError } from "./errors.ts";
import type { Random } from "./ports.ts";
import type { Strings } from "./records.ts";

/** Values are in base64, since they may be any bytes. */
export type SecretContent = Strings;

export const secretLimits = {
  /** Keys and encoded values of one revision. */
  contentBytes: 1_000_000,
  /** Of a label, name or description. */
  textLength: 4096,
  revisions: 1000,
  perModel: 10_000,
  /** Of all revisions, as they are stored. The controller holds them in memory. */
  modelBytes: 128 * 2 ** 20,
  perHook: 1000,
} as const;

export const rotatePolicies = ["never", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly"] as const;
export type RotatePolicy = (typeof rotatePolicies)[number];

const periods: Record<Exclude<RotatePolicy, "never">, Readonly<{ months?: number; hours?: number }>> = {
  hourly: { hours: 1 },
  daily: { hours: 24 },
  weekly: { hours: 7 * 24 },
  monthly: { months: 1 },
  quarterly: { months: 3 },
  yearly: { months: 12 },
};

export function nextRotation(policy: RotatePolicy | null, from: number): number | null {
  if (policy === null || policy === "never") return null;
  const { months = 0, hours = 0 } = periods[policy];
  const date = new Date(from + hours * 3_600_000);
  return date.setUTCMonth(date.getUTCMonth() + months);
}

/** Juju's clients read an id as an xid, whose last character holds a single bit. */
export function newSecretId(random: Random): string {
  return `${random.hex(10).slice(1)}0`;
}

export function secretUri(id: string): string {
  return `secret:${id}`;
}

/** Reads `secret:ID`, `secret://MODEL/ID` or a bare id. */
export function parseSecretUri(text: string): { id: string; model: string | undefined } | undefined {
  const [, model, id] = /^(?:secret:(?:\/\/([\da-f-]{36})\/)?)?([\da-z]{20})$/.exec(text) ?? [];
  return id === undefined ? undefined : { id, model };
}

/** ops looks for the last two words. */
export function secretNotFound(name: string): GrigriError {
  return new GrigriError("not-found", `secret "${name}" not found`);
}

export function labelTaken(label: string): GrigriError {
  return new GrigriError("already-exists", `secret with label "${label}" already exists`);
}

export function isSecretKey(key: string): boolean {
  return /^[a-z](?:-?[a-z0-9]){2,}$/.test(key);
}

/** No message quotes a value. */
export function checkSecretContent(content: SecretContent): void {
  const entries = Object.entries(content);
  if (entries.length === 0) throw new GrigriError("usage", "missing secret value or filename");
  const bytes = entries.reduce((sum, [key, value]) => sum + key.length + value.length, 0);
  if (bytes > secretLimits.contentBytes) {
    const sizes = `${bytes} bytes in base64, over the limit of ${secretLimits.contentBytes}`;
    throw new GrigriError("too-large", `secret content too large: ${sizes}`);
  }
  for (const [key, value] of entries) {
    if (!isSecretKey(key)) {
      const hint = "use 3 or more lower-case letters and digits, starting with a letter, with single hyphens between";
      throw new GrigriError("usage", `key "${key}" not valid`, { hint });
    }
    if (value.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(value))
      throw new GrigriError("usage", `the value of key "${key}" is not base64`);
  }
}

/** RFC 3339, to the second. */
export function secretTime(time: number): string;
export function secretTime(time: number | null): string | undefined;
export function secretTime(time: number | null): string | undefined {
  return time === null ? undefined : `${new Date(time).toISOString().slice(0, 19)}Z`;
}
