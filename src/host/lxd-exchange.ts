/** One HTTP exchange with an LXD server, on a connection of its own. The client, controller and agent all make them. */
import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { formatDuration } from "../base/duration.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";

export interface HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly headers?: Strings | undefined;
  readonly body?: Uint8Array | string | undefined;
  /** For the whole exchange. */
  readonly timeoutMs: number;
  readonly mostBytes: number;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** `name` is the server's, for errors. Closes the socket. */
export async function exchangeOn(socket: Socket, name: string, asked: HttpRequest): Promise<HttpReply> {
  const { method, path, headers, body, timeoutMs, mostBytes } = asked;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const call = request({
      createConnection: () => socket,
      method,
      path,
      headers: { host: "lxd", ...headers },
      signal,
    });
    // A server that refuses an upload breaks the pipe after it has answered.
    call.on("error", () => undefined).end(body);
    const [reply] = (await once(call, "response")) as [IncomingMessage];
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of reply as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > mostBytes) throw new GrigriError("too-large", `${name} sent more than ${mostBytes} bytes`);
      chunks.push(chunk);
    }
    return { status: reply.statusCode ?? 0, headers: reply.headers, body: Buffer.concat(chunks) };
  } catch (cause) {
    if (cause instanceof GrigriError) throw cause;
    const hint = "check that it is running, and that its host is not overloaded";
    if (signal.aborted) {
      throw new GrigriError("timeout", `${name} did not answer within ${formatDuration(timeoutMs)}`, { hint });
    }
    throw new GrigriError("unreachable", `lost the connection to ${name}`, { detail: describeError(cause), hint });
  } finally {
    socket.destroy();
  }
}
