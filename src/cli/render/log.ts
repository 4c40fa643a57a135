import type { LogLevel, ModelLogEntry } from "../../base/log.ts";
import { type Color, oneLine, paint, printable, printableJson } from "./text.ts";
import { wallTime, type Zone } from "./time.ts";

export interface LogStyle {
  readonly json: boolean;
  readonly color: boolean;
  readonly date: boolean;
  readonly ms: boolean;
  readonly zone: Zone;
}

const levelColors: Readonly<Partial<Record<LogLevel, Color>>> = {
  DEBUG: "green",
  INFO: "blue",
  WARNING: "yellow",
  ERROR: "red",
  CRITICAL: "red",
};

export function logLine({ model, time, entity, level, module, message }: ModelLogEntry, style: LogStyle): string {
  const { date, clock, fraction, offset } = wallTime(time, style.zone);
  if (style.json) {
    const timestamp = `${date}T${clock}${fraction}${offset}`;
    const record = { model, timestamp, tag: entity, severity: level, module, message };
    return `${printableJson(record)}\n`;
  }
  const when = `${style.date ? `${date} ` : ""}${clock}${style.ms ? fraction : ""}`;
  const severity = paint(level, style.color ? levelColors[level] : undefined);
  // Further lines are indented, so that a message cannot pass for another entity's entry.
  const text = printable(message).trimEnd().replaceAll("\n", "\n  ");
  return `${oneLine(model ? `${model} ${entity}` : entity)}: ${when} ${severity} ${oneLine(module)} ${text}\n`;
}
