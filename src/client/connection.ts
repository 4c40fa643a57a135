import { createReadStream } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { pipeline } from "node:stream";
import type { TLSSocket } from "node:tls";
import { formatDuration } from "../base/duration.ts";
import { describeError, type ErrorJson, GrigriError } from "../base/errors.ts";
import { certificatesIn, fingerprintsOf } from "../host/certificate-chain.ts";
import { traced } from "../host/debug.ts";
import type { Call, CallParams, Stream, StreamParams } from "../protocol/operations.ts";
import type { CallResults, StreamEvents } from "../protocol/results.ts";
import { heartbeatMs, limits, membersHeader, routes, trustHeaders } from "../protocol/wire.ts";
import { learntAddresses } from "./addresses.ts";
import { addressOf, dial } from "./dial.ts";
import type { ControllerRecord } from "./state.ts";

const defaultTimes = {
  /** For a handshake. With start-up and a look at a local controller's process, the user hears within 2 s. */
  dialMs: 1400,
  /** How often a slow call checks that the controller still answers handshakes. */
  probeMs: 1500,
  /** How long a controller that has taken a request may show no sign of life. */
  silenceMs: 3 * heartbeatMs,
  /** For one call, however lively the controller. */
  callMs: 600_000,
};

/** What a reply can say has changed: the authorities to trust from now on, or the addresses of the members. */
export type ControllerNews = Partial<Pick<ControllerRecord, "caCert" | "addresses">>;

export interface ConnectionOptions {
  /** Called when no address answers, and so before anything is sent. It returns where to try once more, or throws. */
  readonly recover?: (failure: GrigriError, tookMs: number) => Promise<ControllerRecord>;
  /** Called every second or two while a call is outstanding. */
  readonly onSlow?: (waitedMs: number) => void;
  /** For the client's files. This connection follows the news by itself. */
  readonly onNews?: (news: ControllerNews) => void | Promise<void>;
  readonly times?: Partial<typeof defaultTimes>;
}

type Body = string | Uint8Array | Readonly<{ path: string }>;

interface Reply {
  readonly result?: unknown;
  readonly event?: unknown;
  readonly end?: true;
  readonly error?: ErrorJson;
}

/**
 * Typed calls to one controller. Each request has a socket of its own: on a reused one, a request that was never
 * received looks the same as a reply that was lost. Nothing is ever sent twice.
 */
export class Connection {
  readonly name: string;
  #record: ControllerRecord;
  readonly #options: ConnectionOptions;
  readonly #times: typeof defaultTimes;
  readonly #sockets = new Set<TLSSocket>();
  #hasAnswered = false;

  constructor(record: ControllerRecord, name: string, options: ConnectionOptions = {}) {
    this.name = name;
    this.#record = record;
    this.#options = options;
    this.#times = { ...defaultTimes, ...options.times };
  }

  /** Whether the controller has ever been reached through this connection. */
  get hasAnswered(): boolean {
    return this.#hasAnswered;
  }

  async call<C extends Call>(name: C, params: CallParams<C>): Promise<CallResults[C]> {
    const { status, text } = await this.#exchange("POST", routes.call + name, encode(params));
    return this.#decode(text, status).result as CallResults[C];
  }

  /** Ends when the controller ends it or the signal aborts. A stream that breaks throws `unreachable`. */
  async *stream<S extends Stream>(
    name: S,
    params: StreamParams<S>,
    signal?: AbortSignal,
  ): AsyncGenerator<StreamEvents[S]> {
    const body = encode(params);
    const socket = await this.#open();
    const hangUp = (): void => void socket.destroy();
    signal?.addEventListener("abort", hangUp);
    let fault: string | undefined;
    socket.setTimeout(this.#times.silenceMs, () => {
      fault = `nothing heard for ${formatDuration(this.#times.silenceMs)}`;
      hangUp();
    });
    try {
      if (signal?.aborted) return;
      const response = await this.#send(socket, "POST", routes.stream + name, body);
      if (response.statusCode !== 200) this.#decode(await readAll(response), response.statusCode ?? 0);
      for await (const line of readLines(response)) {
        const reply = this.#decode(line, 200);
        if (reply.end) return;
        yield reply.event as StreamEvents[S];
      }
      throw new Error("the stream was cut short");
    } catch (cause) {
      if (signal?.aborted) return;
      if (cause instanceof GrigriError) throw cause;
      const detail = fault ?? describeError(cause);
      throw new GrigriError("unreachable", `lost the connection to controller "${this.name}"`, { cause, detail });
    } finally {
      signal?.removeEventListener("abort", hangUp);
      hangUp();
    }
  }

  /** Sends nothing if the controller has that archive already. */
  uploadCharm(archive: Uint8Array, sha256: string): Promise<void> {
    return this.#upload(routes.charm + sha256, archive);
  }

  /** The same for a resource, which is streamed from its file. */
  uploadResource(path: string, sha256: string): Promise<void> {
    return this.#upload(routes.resource + sha256, { path });
  }

  /** Breaks off whatever is in flight. */
  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async #upload(path: string, body: Body): Promise<void> {
    if ((await this.#exchange("HEAD", path)).status < 300) return;
    const { status, text } = await this.#exchange("PUT", path, body);
    if (status >= 300) this.#decode(text, status);
  }

  async #open(): Promise<TLSSocket> {
    if (!this.#record.user) throw notLoggedIn(this.name);
    const started = performance.now();
    const attempt = (): Promise<TLSSocket> => dial(this.#record, this.name, this.#times.dialMs);
    const socket = await attempt().catch(async (failure: GrigriError) => {
      if (!this.#options.recover || failure.code !== "unreachable") throw failure;
      // A login's password is not in the files that this reads.
      const { user, password } = this.#record;
      this.#record = { ...(await this.#options.recover(failure, performance.now() - started)), user, password };
      return attempt();
    });
    this.#hasAnswered = true;
    this.#sockets.add(socket);
    return socket.once("close", () => this.#sockets.delete(socket));
  }

  #send(socket: TLSSocket, method: string, path: string, body?: Body): Promise<IncomingMessage> {
    const auth = `${this.#record.user}:${this.#record.password}`;
    const headers = {
      "content-type": typeof body === "string" ? "application/json" : "application/octet-stream",
      [trustHeaders.held]: fingerprintsOf(this.#record.caCert).join(),
    };
    const response = new Promise<IncomingMessage>((resolve, reject) => {
      const sent = request({ createConnection: () => socket, method, path, auth, headers }, resolve).on(
        "error",
        reject,
      );
      if (typeof body === "object" && "path" in body)
        pipeline(createReadStream(body.path), sent, (error) => error && reject(error));
      else sent.end(body);
    });
    const learnt = response.then((reply) => this.#learn(reply));
    return traced(`${method} ${path} on controller "${this.name}"`, learnt, ({ statusCode }) => statusCode);
  }

  async #learn(response: IncomingMessage): Promise<IncomingMessage> {
    const offered = response.headers[trustHeaders.offered];
    const caCert = offered && certificatesIn(Buffer.from(`${offered}`, "base64").toString()).join("");
    const addresses = learntAddresses(this.#record.addresses, response.headers[membersHeader]);
    if (caCert || addresses) {
      const news = { ...(caCert && { caCert }), ...(addresses && { addresses }) };
      this.#record = { ...this.#record, ...news };
      await this.#options.onNews?.(news);
    }
    return response;
  }

  async #exchange(method: string, path: string, body?: Body): Promise<{ status: number; text: string }> {
    const socket = await this.#open();
    let fault: string | undefined;
    this.#superviseUntilClosed(socket, (reason) => {
      fault = reason;
      socket.destroy();
    });
    try {
      const response = await this.#send(socket, method, path, body);
      return { status: response.statusCode ?? 0, text: await readAll(response) };
    } catch (cause) {
      throw new GrigriError("unreachable", `controller "${this.name}" took the request but did not reply`, {
        cause,
        detail: fault ?? describeError(cause),
        hint: "a change may or may not have been made: look at the status before you repeat it",
      });
    } finally {
      socket.destroy();
    }
  }

  /** A slow controller still answers a fresh handshake, and a frozen or vanished one does not. */
  #superviseUntilClosed(socket: TLSSocket, giveUp: (reason: string) => void): void {
    const { dialMs, probeMs, silenceMs, callMs } = this.#times;
    let waitedMs = 0;
    let silentMs = 0;
    let sentBytes = 0;
    let sentAtMs = 0;
    const heard = (probe: TLSSocket): void => {
      silentMs = 0;
      probe.destroy();
    };
    // Counting ticks rather than reading a clock leaves out any time for which we were suspended ourselves.
    const ticker = setInterval(() => {
      waitedMs += probeMs;
      silentMs += probeMs;
      // A large upload may take as long as it keeps moving.
      if (socket.bytesWritten > sentBytes) [sentBytes, sentAtMs] = [socket.bytesWritten, waitedMs - probeMs];
      if (silentMs >= silenceMs) giveUp(`no sign of life for ${formatDuration(silentMs)}`);
      else if (waitedMs - sentAtMs >= callMs)
        giveUp(`it is running, but has not finished in ${formatDuration(waitedMs)}`);
      else {
        this.#options.onSlow?.(waitedMs);
        // Another member's answer would say nothing of the one that has the request.
        dial({ ...this.#record, addresses: [addressOf(socket)] }, this.name, dialMs).then(heard, () => {});
      }
    }, probeMs);
    socket.once("close", () => clearInterval(ticker));
  }

  #decode(text: string, status: number): Reply {
    let reply: Reply | null = null;
    try {
      reply = JSON.parse(text);
    } catch {
      // Reported below, with the text itself.
    }
    if (typeof reply?.error?.message === "string") throw GrigriError.fromJSON(reply.error);
    if (typeof reply === "object" && reply !== null && status < 300) return reply;
    throw new GrigriError("unsupported", `cannot understand the reply of controller "${this.name}"`, {
      detail: `HTTP ${status}: ${text.slice(0, 200)}`,
      hint: "check that it is a grigri controller, of a release that this client can talk to",
    });
  }
}

export function notLoggedIn(controller: string): GrigriError {
  return new GrigriError("unauthorized", `you are not logged in to controller "${controller}"`, {
    hint: `run: grigri login -c ${controller}`,
  });
}

function encode(params: unknown): string {
  const body = JSON.stringify(params);
  if (Buffer.byteLength(body) <= limits.requestBytes) return body;
  throw new GrigriError("too-large", `cannot send a request of more than ${limits.requestBytes / 2 ** 20} MiB`);
}

async function readAll(response: IncomingMessage): Promise<string> {
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) text += chunk;
  return text;
}

/** Leaves out heartbeats, which are empty. */
async function* readLines(response: IncomingMessage): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of response.setEncoding("utf8")) {
    const lines: string[] = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    yield* lines.filter((line) => line !== "");
  }
}
