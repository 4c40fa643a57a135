/** A page's WebSocket: its login, and then the usual calls and streams, with the usual checks. */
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
import { type Line, openLine, refuseUpgrade, type Upgrade } from "./line.ts";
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
const pages = new Set<Page>();

/** Never rejects. */
export async function acceptPage(backend: Backend, ...upgrade: Upgrade): Promise<void> {
  const [request, socket] = upgrade;
  if (isCrossSite(request)) return refuseUpgrade(socket, "403 Forbidden");
  await openLine(backend, dashboardLimits, upgrade, (line, serving) => new Page(line, serving, backend));
}

type Request = { readonly over: AbortController; more(): void };

class Page {
  readonly #line: Line;
  readonly #serving: Serving;
  readonly #backend: Backend;
  readonly #requests = new Map<number, Request>();
  #greeted = false;
  #admission: Admission | undefined;

  constructor(line: Line, serving: Serving, backend: Backend) {
    this.#line = line;
    this.#serving = serving;
    this.#backend = backend;
    // A browser answers pings by itself, even for a tab that sleeps, but does not show them to the page.
    line.onBeat = () => this.#stands() && this.#send({ is: "beat" });
    line.listen((message) => this.#receive(pageFrame.safeParse(message).data));
    line.webSocket.once("close", () => {
      pages.delete(this);
      for (const { over } of this.#requests.values()) over.abort();
    });
  }

  #receive(frame: PageFrame | undefined): void {
    if (frame && "token" in frame && !this.#greeted) void this.#greet(frame.token);
    else if (!frame || "token" in frame || !this.#admission) this.#line.drop();
    else if (frame.is === "more") this.#requests.get(frame.id)?.more();
    else if (!("name" in frame)) this.#requests.get(frame.id)?.over.abort();
    else if (this.#requests.has(frame.id)) this.#line.drop();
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
      if (!this.#line.isOpen) return;
      this.#line.admit();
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
    this.#line.webSocket.close();
    for (const { over } of this.#requests.values()) over.abort();
  }

  #diagnose(error: unknown): ErrorJson {
    const diagnosis = asGrigriError(error);
    if (diagnosis.code === "internal") this.#backend.bug(diagnosis.cause ?? diagnosis);
    return diagnosis.toJSON();
  }

  #send(frame: ControllerFrame): void {
    // Only a caller that asks and never reads gets this far behind.
    this.#line.send(frame, 16 * dashboardLimits.frameBytes);
  }
}
