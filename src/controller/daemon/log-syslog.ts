/** Syslog messages (RFC 5424), and their delivery over TLS (RFC 5425). */
import { isIP } from "node:net";
import { connect } from "node:tls";
import { formatDuration } from "../../base/duration.ts";
import type { LogEntry, LogLevel } from "../../base/log.ts";
import { grigriVersion } from "../../base/version.ts";
import type { Receiver } from "../log-settings.ts";

export type Origin = Readonly<{ controller: string; model: string }>;

const userFacility = 1;
const severities: Readonly<Record<LogLevel, number>> = {
  TRACE: 7,
  DEBUG: 7,
  INFO: 6,
  WARNING: 4,
  ERROR: 3,
  CRITICAL: 2,
};
/** That of Juju's own elements, so that a receiver's rules for Juju still match. */
const enterprise = 28_978;
const highestSequenceId = 2 ** 31 - 1;
const endOfYear9999 = 253_402_300_800_000;
const byteOrderMark = "\ufeff";

/** A receiver may write messages to a file, where a line break would let one pass for two. */
const escapeControls = (text: string): string =>
  text.replace(/\p{Cc}/gu, (control) => `#${control.charCodeAt(0).toString(8).padStart(3, "0")}`);

const headerField = (text: string, longest: number): string => text.replace(/[^!-~]/g, "_").slice(0, longest) || "-";

function element(id: string, params: Readonly<Record<string, string>>): string {
  const quoted = (value: string): string => escapeControls(value).replace(/["\\\]]/g, "\\$&");
  return `[${[id, ...Object.entries(params).map(([name, value]) => `${name}="${quoted(value)}"`)].join(" ")}]`;
}

/** With its length before it. `id` is the entry's in the log, which a repeat has too. */
export function syslogFrame({ time, entity, level, module, message }: LogEntry, origin: Origin, id?: number): Buffer {
  const header = [
    `<${userFacility * 8 + severities[level]}>1`,
    time >= 0 && time < endOfYear9999 ? new Date(time).toISOString() : "-",
    headerField(`${entity}.${origin.model}`, 255),
    headerField(`juju-${origin.model}`, 48),
    "-",
    "-",
  ];
  const data = [
    element("origin", { software: "grigri", swVersion: grigriVersion }),
    element(`model@${enterprise}`, { "controller-uuid": origin.controller, "model-uuid": origin.model }),
    element(`log@${enterprise}`, { module }),
    id === undefined ? "" : element("meta", { sequenceId: `${((id - 1) % highestSequenceId) + 1}` }),
  ];
  const body = Buffer.from(`${header.join(" ")} ${data.join("")} ${byteOrderMark}${escapeControls(message)}`);
  return Buffer.concat([Buffer.from(`${body.length} `), body]);
}

/**
 * Syslog has no acknowledgement, but a receiver answers a close only after it has read what came before. So each
 * delivery has a connection of its own, and counts once that has closed in good order.
 */
export function deliver(receiver: Receiver, frames: Buffer, patienceMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...receiver, ...(isIP(receiver.host) === 0 && { servername: receiver.host }) });
    const giveUp = (reason: string) => (): void => void socket.destroy(new Error(reason));
    const timer = setTimeout(giveUp(`it did not take the lines within ${formatDuration(patienceMs)}`), patienceMs);
    const abort = giveUp("forwarding has stopped");
    signal.addEventListener("abort", abort);
    socket.once("secureConnect", () => socket.end(frames)).resume();
    socket.once("end", () => {
      if (!socket.writableEnded || socket.writableLength > 0) socket.destroy(new Error("it hung up early"));
    });
    socket.on("error", reject).once("close", () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      resolve();
    });
  });
}
