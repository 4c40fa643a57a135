/** The pre-flight of any cloud that speaks HTTP: whether its endpoint answers, its certificate, and the two clocks. */
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { TLSSocket } from "node:tls";
import type { Check } from "../base/checks.ts";
import { formatDuration } from "../base/duration.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import { errnoOf } from "../host/files.ts";
import { agentFor } from "../host/http-agent.ts";
import type { Trace } from "./cloud.ts";

export interface Reach {
  /** It gets one GET, with no credential. Any status counts as an answer. */
  readonly url: string;
  /** With any, no other authority is trusted. */
  readonly caCertificates?: string | undefined;
  /** False if the user has turned `ssl-hostname-verification` off. */
  readonly verify?: boolean;
  /** The cloud knows its server by a fingerprint, and makes the `tls` check itself. */
  readonly isPinned?: boolean;
  /** The cloud refuses requests once the clocks differ by this much. Without it, a wrong clock is only a warning. */
  readonly mostSkewMs?: number;
  readonly timeoutMs?: number;
  readonly trace?: Trace | undefined;
}

const usualTimeoutMs = 10_000;
const notableSkewMs = 60_000;
const soonMs = 14 * 86_400_000;
const update = '"grigri update-cloud"';

/** `endpoint`, then `tls` and `clock` as far as they can be told. Never rejects. */
export async function reachChecks(reach: Reach): Promise<Check[]> {
  const { url, timeoutMs = usualTimeoutMs, trace } = reach;
  if (!URL.canParse(url) || !/^https?:/.test(url)) {
    const message = "the cloud's endpoint is not an http or https URL";
    return [{ name: "endpoint", result: "failed", message, hint: `correct it with ${update}` }];
  }
  const target = new URL(url);
  // A password in it must be neither sent nor shown.
  target.username = target.password = "";
  const began = Date.now();
  let outcome = "no answer";
  try {
    const { reply, validTo } = await get(target, reach, timeoutMs);
    outcome = `${reply.statusCode}`;
    const answered = `${target.origin} answers`;
    return [
      { name: "endpoint", result: "ok", message: answered },
      ...(reach.isPinned ? [] : [tlsCheck(target, validTo, reach.verify)]),
      clockCheck(reply.headers.date, began, Date.now(), reach.mostSkewMs),
    ];
  } catch (cause) {
    return [failureOf(target, cause, timeoutMs)];
  } finally {
    trace?.(`GET ${target}: ${outcome} in ${Date.now() - began} ms`);
  }
}

async function get(
  url: URL,
  { caCertificates = "", verify = true, isPinned }: Reach,
  timeoutMs: number,
): Promise<{ reply: IncomingMessage; validTo: string | undefined }> {
  const signal = AbortSignal.timeout(timeoutMs);
  const call = request(url, { signal, agent: agentFor(url, caCertificates, timeoutMs, verify && !isPinned) });
  try {
    call.on("error", () => undefined).end();
    const [reply] = (await once(call, "response")) as [IncomingMessage];
    const { socket } = reply.on("error", () => undefined);
    return { reply, validTo: socket instanceof TLSSocket ? socket.getPeerCertificate().valid_to : undefined };
  } finally {
    call.destroy();
  }
}

function tlsCheck({ protocol, hostname }: URL, validTo: string | undefined, verify = true): Check {
  const name = "tls";
  if (protocol === "http:") return { name, result: "ok", message: "not used: requests are not encrypted" };
  if (!verify) {
    const message = `the certificate of ${hostname} is not checked, since ssl-hostname-verification is false`;
    return { name, result: "warning", message };
  }
  const endsAt = Date.parse(validTo ?? "");
  if (endsAt - Date.now() < soonMs) {
    const message = `the certificate of ${hostname} expires at ${new Date(endsAt).toISOString()}`;
    return { name, result: "warning", message, hint: "renew it, or the controller will lose the cloud then" };
  }
  return { name, result: "ok", message: `the certificate of ${hostname} is trusted` };
}

function clockCheck(date: string | undefined, sentAt: number, answeredAt: number, mostSkewMs = Infinity): Check {
  const name = "clock";
  const theirs = Date.parse(date ?? "");
  if (Number.isNaN(theirs)) return { name, result: "warning", message: "cannot tell: the cloud's reply has no date" };
  // The header was written at some time during the exchange, and is rounded down to a second.
  const aheadMs = Math.max(0, sentAt - theirs - 1000) || Math.min(0, answeredAt - theirs);
  const skewMs = Math.abs(aheadMs);
  if (skewMs < Math.min(notableSkewMs, mostSkewMs)) {
    return { name, result: "ok", message: "this host's clock agrees with the cloud's" };
  }
  return {
    name,
    result: skewMs < mostSkewMs ? "warning" : "failed",
    message: `this host's clock is ${Math.round(skewMs / 1000)} seconds ${aheadMs > 0 ? "ahead of" : "behind"} the cloud's`,
    detail: `the cloud's time is ${new Date(theirs).toISOString()}`,
    hint: 'fix NTP on whichever of the two is wrong: "timedatectl" shows whether a host is synchronised',
  };
}

function failureOf({ origin, hostname, protocol }: URL, cause: unknown, timeoutMs: number): Check {
  const errno = errnoOf(cause) ?? "";
  const detail = describeError(cause).trim() || errno;
  const failed = (name: string, message: string, hint: string | undefined): Check => ({
    ...{ name, result: "failed", message, hint },
    ...(errno !== "ABORT_ERR" && { detail }),
  });
  if (cause instanceof GrigriError) return { name: "endpoint", result: "failed", message: detail, hint: cause.hint };
  if (errno === "ERR_TLS_CERT_ALTNAME_INVALID")
    return failed("tls", `the certificate of ${origin} is for another name`, `give a name that it lists to ${update}`);
  if (/CERT_(HAS_EXPIRED|NOT_YET_VALID)/.test(errno)) {
    const hint = `renew it, unless this host's clock is wrong: it says ${new Date().toISOString()}`;
    return failed("tls", `the certificate of ${origin} is not valid today`, hint);
  }
  if (/CERT|SIGNATURE/.test(errno)) {
    const hint = `if the cloud has an authority of its own, put its CA certificate in ca-certificates with ${update}`;
    return failed("tls", `the certificate of ${origin} is not trusted`, hint);
  }
  if (protocol === "https:" && /wrong version number|packet length too long/.test(detail)) {
    const hint = `try ${origin.replace("https:", "http:")}, with ${update}`;
    return { name: "tls", result: "failed", message: `${origin} does not speak TLS`, hint };
  }
  if (/^(ENOTFOUND|EAI_)/.test(errno))
    return failed("endpoint", `the name ${hostname} does not resolve`, "check its spelling, and this host's DNS");
  if (errno === "ECONNREFUSED") {
    const hint = `check the host and the port, and that the service is running; correct the address with ${update}`;
    return failed("endpoint", `nothing listens at ${origin}`, hint);
  }
  const within = errno === "ABORT_ERR" ? ` within ${formatDuration(timeoutMs)}` : "";
  const hint =
    "check the address, with its http or https, this host's route to it, and any firewall or proxy on the way";
  return failed("endpoint", `no answer from ${origin}${within}`, hint);
}
