/** The `lxd` errand: what a controller asks of the agent on a machine that holds containers, and the answers. */
import type { IncomingHttpHeaders } from "node:http";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { GrigriError } from "../base/errors.ts";
import type { Capacity } from "../base/instances.ts";
import type { HttpRequest } from "./lxd-exchange.ts";

export type LxdErrand =
  /** Answered with `HostFigures`. */
  | Readonly<{ do: "measure" }>
  /** Installs LXD unless the machine has one. Answered once it is there, with the machine's `Resolver`. */
  | Readonly<{ do: "provide"; snapChannel: string }>
  /** Answered with a `RelayedReply`, or with null if the machine has no LXD. The body is packed. */
  | Readonly<{ do: "relay"; body: string } & Omit<HttpRequest, "body">>;

export type HostFigures = Capacity & Readonly<{ /** As `uname -m` gives it. */ architecture: string }>;

export type Resolver = Readonly<{ nameservers: readonly string[]; domains: readonly string[] }>;

/** The body is packed. */
export type RelayedReply = Readonly<{ status: number; headers: IncomingHttpHeaders; body: string }>;

/** The most that `provide` takes, waits included. */
export const provideMs = 1_800_000;
export const mostRelayedBytes = 64 * 2 ** 20;
/** With base64 on top, this stays well inside one message. A larger message would close the agent's connection. */
export const mostPackedBytes = 8 * 2 ** 20;

/** A list repeats much the same user data for each instance, twice, so it shrinks well. */
export async function pack(body: Uint8Array | string): Promise<string> {
  const packed = await promisify(gzip)(body, { level: 1 });
  if (packed.length <= mostPackedBytes) return packed.toString("base64");
  throw new GrigriError("too-large", `cannot relay more than ${mostPackedBytes} compressed bytes to or from LXD`);
}

export function unpack(text: string, mostBytes = mostRelayedBytes): Promise<Buffer> {
  return promisify(gunzip)(Buffer.from(text, "base64"), { maxOutputLength: mostBytes });
}
