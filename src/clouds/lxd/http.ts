/** Connects to a server. Each exchange has its own connection, so that none can fail by finding an old one closed. */
import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import { formatDuration } from "../../base/duration.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";
import { exchangeOn, type HttpReply, type HttpRequest } from "../../host/lxd-exchange.ts";
import { proxyFor, tunnel } from "../../host/proxy.ts";
import type { Trace } from "../cloud.ts";
import { fingerprintOf, type TlsKeys } from "./credentials.ts";
import { type Endpoint, formatEndpoint } from "./endpoint.ts";

export interface Reply extends HttpReply {
  readonly certificate?: X509Certificate | undefined;
}

/** A way to a server. */
export interface Carrier {
  /** As in "LXD at https://host:8443". */
  readonly name: string;
  exchange(call: HttpRequest): Promise<Reply>;
}

export async function traced(trace: Trace | undefined, call: HttpRequest, send: () => Promise<Reply>): Promise<Reply> {
  const began = performance.now();
  let outcome = "no answer";
  try {
    const reply = await send();
    outcome = `${reply.status}`;
    return reply;
  } finally {
    // Secrets travel only in bodies.
    trace?.(`${call.method} ${call.path}: ${outcome} in ${Math.round(performance.now() - began)} ms`);
  }
}

export class WrongServer extends GrigriError {}

const connectMs = 10_000;

export class Transport implements Carrier {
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

  get name(): string {
    return `LXD at ${formatEndpoint(this.endpoint)}`;
  }

  exchange(call: HttpRequest): Promise<Reply> {
    return traced(this.#trace, call, async () => {
      const { socket, certificate } = await this.#connect();
      return { ...(await exchangeOn(socket, this.name, call)), certificate };
    });
  }

  /** Nothing is sent until the server has proved who it is. */
  async #connect(): Promise<{ socket: Socket; certificate: X509Certificate | undefined }> {
    const { endpoint } = this;
    const signal = AbortSignal.timeout(connectMs);
    const proxy = endpoint.kind === "tls" && proxyFor(endpoint.host, endpoint.port);
    let socket: Socket | undefined;
    try {
      socket =
        endpoint.kind === "socket"
          ? connect(endpoint.path)
          : connectTls({
              host: endpoint.host.replace(/^\[|\]$/g, ""),
              port: endpoint.port,
              ...(proxy && { socket: await tunnel(proxy, endpoint.host, endpoint.port, signal) }),
              secureContext: this.#tls?.context,
              rejectUnauthorized: false,
            }).setNoDelay();
      await once(socket, endpoint.kind === "socket" ? "connect" : "secureConnect", { signal });
    } catch (cause) {
      socket?.destroy();
      throw this.#unreachable(cause, Boolean(proxy));
    }
    if (!(socket instanceof TLSSocket)) return { socket, certificate: undefined };
    const certificate = socket.getPeerX509Certificate();
    const shown = certificate && fingerprintOf(certificate);
    if (shown && shown === this.#tls?.serverFingerprint) return { socket, certificate };
    socket.destroy();
    throw new WrongServer("unauthorized", `${this.name} does not have the certificate that the credential names`, {
      detail: `expected ${this.#tls?.serverFingerprint.slice(0, 12)}, got ${shown?.slice(0, 12)}`,
      hint: 'another server has that address, or its certificate has changed: compare with "lxc info" or "incus info" on it, then run "grigri update-credential"',
    });
  }

  #unreachable(cause: unknown, isProxied: boolean): GrigriError {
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
        ? 'check that it is installed and running: "lxc info", or "incus info", should answer'
        : `check the address, ${isProxied ? "the proxy (no_proxy can exempt the server)" : "any firewall"}, and that the server's core.https_address is set`,
    });
  }
}
