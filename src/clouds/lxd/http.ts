/** One HTTP exchange with a server. Each has its own connection, so that none can fail by finding an old one closed. */
import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { connect, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import { formatDuration } from "../../base/duration.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { errnoOf } from "../../host/files.ts";
import type { Trace } from "../cloud.ts";
import { fingerprintOf, type TlsKeys } from "./credentials.ts";
import { type Endpoint, formatEndpoint } from "./endpoint.ts";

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
  readonly certificate: X509Certificate | undefined;
}

const connectMs = 10_000;

export class Transport {
  readonly endpoint: Endpoint;
  readonly #tls: Readonly<{ context: SecureContext; serverFingerprint: string }> | undefined;
  readonly #trace: Trace | undefined;

  /** A TLS endpoint needs `keys`. */
  constructor(endpoint: Endpoint, keys?: TlsKeys, trace?: Trace) {
    this.#trace = trace;
    this.endpoint = endpoint;
    // Naming any authority keeps Node from parsing all the public ones. Trust rests on the fingerprint alone.
    this.#tls = keys && {
      context: createSecureContext({ cert: keys.cert, key: keys.key, ca: keys.cert }),
      serverFingerprint: keys.serverFingerprint,
    };
  }

  /** As in "LXD at https://host:8443". */
  get name(): string {
    return `LXD at ${formatEndpoint(this.endpoint)}`;
  }

  async exchange(call: HttpRequest): Promise<HttpReply> {
    const began = performance.now();
    let outcome = "no answer";
    try {
      const reply = await this.#exchange(call);
      outcome = `${reply.status}`;
      return reply;
    } finally {
      // Secrets travel only in bodies.
      this.#trace?.(`${call.method} ${call.path}: ${outcome} in ${Math.round(performance.now() - began)} ms`);
    }
  }

  async #exchange({ method, path, headers, body, timeoutMs, mostBytes }: HttpRequest): Promise<HttpReply> {
    const { socket, certificate } = await this.#connect();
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
        if (size > mostBytes) throw new GrigriError("too-large", `${this.name} sent more than ${mostBytes} bytes`);
        chunks.push(chunk);
      }
      return { status: reply.statusCode ?? 0, headers: reply.headers, body: Buffer.concat(chunks), certificate };
    } catch (cause) {
      if (cause instanceof GrigriError) throw cause;
      const hint = "check that it is running, and that its host is not overloaded";
      if (signal.aborted) {
        throw new GrigriError("timeout", `${this.name} did not answer within ${formatDuration(timeoutMs)}`, { hint });
      }
      throw new GrigriError("unreachable", `lost the connection to ${this.name}`, {
        detail: describeError(cause),
        hint,
      });
    } finally {
      socket.destroy();
    }
  }

  /** Nothing is sent until the server has proved who it is. */
  async #connect(): Promise<{ socket: Socket; certificate: X509Certificate | undefined }> {
    const { endpoint } = this;
    const socket =
      endpoint.kind === "socket"
        ? connect(endpoint.path)
        : connectTls({
            host: endpoint.host.replace(/^\[|\]$/g, ""),
            port: endpoint.port,
            secureContext: this.#tls?.context,
            rejectUnauthorized: false,
          }).setNoDelay();
    try {
      await once(socket, endpoint.kind === "socket" ? "connect" : "secureConnect", {
        signal: AbortSignal.timeout(connectMs),
      });
    } catch (cause) {
      socket.destroy();
      throw this.#unreachable(cause);
    }
    if (!(socket instanceof TLSSocket)) return { socket, certificate: undefined };
    const certificate = socket.getPeerX509Certificate();
    const shown = certificate && fingerprintOf(certificate);
    if (shown && shown === this.#tls?.serverFingerprint) return { socket, certificate };
    socket.destroy();
    throw new GrigriError("unauthorized", `${this.name} does not have the certificate that the credential names`, {
      detail: `expected ${this.#tls?.serverFingerprint.slice(0, 12)}, got ${shown?.slice(0, 12)}`,
      hint: 'another server has that address, or its certificate has changed: compare with "lxc info" on it, then run "grigri update-credential"',
    });
  }

  #unreachable(cause: unknown): GrigriError {
    const errno = errnoOf(cause);
    const isSocket = this.endpoint.kind === "socket";
    if (isSocket && errno === "EACCES") {
      return new GrigriError("unauthorized", `this user may not open the socket of ${this.name}`, {
        hint: 'join the lxd group (incus-admin for Incus) with "sudo usermod -aG lxd $USER", then log in again',
      });
    }
    return new GrigriError("unreachable", `cannot reach ${this.name}`, {
      detail: errno === "ABORT_ERR" ? `no answer within ${formatDuration(connectMs)}` : describeError(cause) || errno,
      hint: isSocket
        ? 'check that LXD is installed and running: "lxc info" should answer'
        : "check the address, any firewall, and that the server's core.https_address is set",
    });
  }
}
