/** A page's WebSocket: its login, and then the usual calls and streams, with the usual checks. */
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import * as z from "zod";
import { asGrigriError, type ErrorJson, GrigriError } from "../../base/errors.ts";
import {
  type ControllerFrame,
  dashboardCalls,
  dashboardLimits,
  dashboardStreams,
  type PageFrame,
} from "../../protocol/dashboard-wire.ts";
import { denied } from "../access/authorize.ts";
import type { Admission } from "../access/visits.ts";
import type { Backend, Serving } from "./backend.ts";
import { pageBuild } from "./dashboard-page.ts";
import { isCrossSite } from "./origin.ts";

const pageFrame: z.ZodType<PageFrame> = z.union([
  z.object({ token: z.string() }),
  z.object({ id: z.int(), is: z.enum(["call", "stream"]), name: z.string().max(64), params: z.unknown() }),
  z.object({ id: z.int(), is: z.enum(["more", "stop"]) }),
]);
const offered: Readonly<Record<"call" | "stream", readonly string[]>> = {
  call: dashboardCalls,
  stream: dashboardStreams,
};
const mostMissedBeats = 3;

const upgrader = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: dashboardLimits.frameBytes });
const pages = new Set<Page>();

/** Never rejects. */
export async function acceptPage(backend: Backend, request: IncomingMessage, socket: Duplex, head: Buffer) {
  const refuse = (status: string): void =>
    void socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`, () => socket.destroy());
  if (isCrossSite(request)) return refuse("403 Forbidden");
  const serving = await backend.serving().catch(() => undefined);
  if (!serving || serving.ended.aborted) return refuse("503 Service Unavailable");
  upgrader.handleUpgrade(request, socket, head, (webSocket) => new Page(webSocket, socket, serving, backend));
}

type Request = { readonly over: AbortController; more(): void };

class Page {
  readonly #webSocket: WebSocket;
  readonly #serving: Serving;
  readonly #backend: Backend;
  readonly #requests = new Map<number, Request>();
  #greeted = false;
  #admission: Admission | undefined;

  constructor(webSocket: WebSocket, socket: Duplex, serving: Serving, backend: Backend) {
    this.#webSocket = webSocket;
    this.#serving = serving;
    this.#backend = backend;
    const drop = (): void => webSocket.terminate();
    let missedBeats = 0;
    let received = 0;
    socket.on("data", (chunk: Buffer) => {
      missedBeats = 0;
      received += chunk.length;
      if (!this.#admission && received > dashboardLimits.greetingBytes) drop();
    });
    const deadline = setTimeout(() => this.#admission || drop(), dashboardLimits.greetingMs);
    const heartbeat = setInterval(() => {
      if (missedBeats++ >= mostMissedBeats) return drop();
      // A browser answers pings by itself, even for a tab that sleeps, but does not show them to the page.
      webSocket.ping();
      if (this.#stands()) this.#send({ is: "beat" });
    }, backend.heartbeatMs);
    serving.ended.addEventListener("abort", drop);
    webSocket.on("message", (data) => this.#receive(data.toString()));
    webSocket.on("error", drop).once("close", () => {
      pages.delete(this);
      clearTimeout(deadline);
      clearInterval(heartbeat);
      serving.ended.removeEventListener("abort", drop);
      for (const { over } of this.#requests.values()) over.abort();
    });
  }

  #receive(text: string): void {
    const frame = parse(text);
    if (frame && "token" in frame && !this.#greeted) void this.#greet(frame.token);
    else if (!frame || "token" in frame || !this.#admission) this.#webSocket.terminate();
    else if (frame.is === "more") this.#requests.get(frame.id)?.more();
    else if (!("name" in frame)) this.#requests.get(frame.id)?.over.abort();
    else if (this.#requests.has(frame.id)) this.#webSocket.terminate();
    else if (this.#stands()) void this.#serve(this.#admission, frame);
  }

  async #greet(given: string): Promise<void> {
    this.#greeted = true;
    try {
      const admission = await this.#serving.controller.admitBrowser(given);
      const { caller, token, visit } = admission;
      if ([...pages].filter((page) => page.#admission?.visit === visit).length >= dashboardLimits.sockets) {
        const message = `a session can have at most ${dashboardLimits.sockets} pages open`;
        throw new GrigriError("too-large", message, { hint: "close some tabs" });
      }
      if (this.#webSocket.readyState !== this.#webSocket.OPEN) return;
      this.#admission = admission;
      pages.add(this);
      this.#send({ is: "welcome", welcome: { user: caller.user, token, visit, build: pageBuild() } });
    } catch (error) {
      this.#refuse(error);
    }
  }

  async #serve({ caller }: Admission, { id, is, name, params }: Extract<PageFrame, { name: string }>): Promise<void> {
    const { controller } = this.#serving;
    const request: Request = { over: new AbortController(), more() {} };
    const { signal } = request.over;
    signal.addEventListener("abort", () => request.more());
    this.#requests.set(id, request);
    let last: ControllerFrame = { is: "result", id, value: null };
    try {
      if (!offered[is].includes(name)) throw denied(`the dashboard cannot use "${name}"`, "use the command line");
      if (this.#requests.size > dashboardLimits.requests)
        throw new GrigriError("too-large", `a page can have at most ${dashboardLimits.requests} requests under way`);
      if (is === "call") last = { is: "result", id, value: await controller.call(caller, name, params) };
      else {
        for await (const value of controller.stream(caller, name, params, signal)) {
          if (signal.aborted) break;
          this.#send({ is: "event", id, value });
          await new Promise<void>((resolve) => {
            request.more = resolve;
          });
        }
      }
    } catch (error) {
      if (!this.#stands()) return;
      last = { is: "error", id, error: this.#diagnose(error) };
    } finally {
      this.#requests.delete(id);
    }
    this.#send(last);
  }

  /** Tells the page if its session has ended. */
  #stands(): boolean {
    try {
      this.#admission?.recheck();
      return true;
    } catch (error) {
      this.#refuse(error);
      return false;
    }
  }

  #refuse(error: unknown): void {
    this.#send({ is: "refusal", error: this.#diagnose(error) });
    this.#webSocket.close();
    for (const { over } of this.#requests.values()) over.abort();
  }

  #diagnose(error: unknown): ErrorJson {
    const diagnosis = asGrigriError(error);
    if (diagnosis.code === "internal") this.#backend.bug(diagnosis.cause ?? diagnosis);
    return diagnosis.toJSON();
  }

  #send(frame: ControllerFrame): void {
    if (this.#webSocket.readyState !== this.#webSocket.OPEN) return;
    // Only a caller that asks and never reads gets this far behind.
    if (this.#webSocket.bufferedAmount > 16 * dashboardLimits.frameBytes) this.#webSocket.terminate();
    else this.#webSocket.send(JSON.stringify(frame));
  }
}

function parse(text: string): PageFrame | undefined {
  try {
    return pageFrame.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
