/**
 * The page's one connection, which comes back by itself. The token is in no cookie: a cookie would go to every port of
 * the host, and with requests that other sites make.
 */
import { GrigriError } from "../../base/errors.ts";
import {
  type ControllerFrame,
  type DashboardCall,
  type DashboardStream,
  dashboardLimits,
  dashboardRoutes,
  logoutPrefix,
  type PageFrame,
  type Welcome,
} from "../../protocol/dashboard-wire.ts";
import type { CallParams, StreamParams } from "../../protocol/operations.ts";
import type { CallResults, StreamEvents } from "../../protocol/results.ts";
import { heartbeatMs } from "../../protocol/wire.ts";
import { remembered, Store } from "./store.ts";

export type SessionState =
  | Readonly<{ is: "connecting"; failed: boolean }>
  | Readonly<{ is: "online" | "offline"; welcome: Welcome }>
  | Readonly<{ is: "out"; reason?: GrigriError }>;

interface Pending {
  event?(value: unknown, bytes: number): void;
  resolve(value: unknown): void;
  reject(error: GrigriError): void;
}

const longestPauseMs = 4000;

export const session = new Store<SessionState>({ is: "connecting", failed: false });
/** Whether the controller has yet to hear of a logout. */
export const logoutIsDue = new Store(false);
const pending = new Map<number, Pending>();
let lastId = 0;
let socket: WebSocket | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

export function logIn(token: string): void {
  session.set({ is: "connecting", failed: false });
  connect(token, 0);
}

/** With the session of an earlier link, unless a new one is being tried or is in use. */
export function resume(): void {
  if (socket) return;
  const token = remembered.get("session");
  if (token) logIn(token);
  else if (session.value.is === "connecting") session.set({ is: "out" });
}

export async function logOut({ user, visit }: Welcome): Promise<void> {
  remembered.set("session", undefined);
  await call("close-dashboard", { visits: [visit] }).catch(() => finishLogout(`${logoutPrefix}${user}:${visit}`));
  hangUp();
  session.set({ is: "out" });
}

/** Tries until the controller has heard, also after a reload. */
export function finishLogout(token = remembered.get("logout")): void {
  if (!token) return;
  remembered.set("logout", token);
  logoutIsDue.set(true);
  const line = openSocket(token);
  line.onclose = () => setTimeout(() => finishLogout(token), longestPauseMs);
  line.onmessage = ({ data }: MessageEvent<string>) => {
    const frame: ControllerFrame = JSON.parse(data);
    if (frame.is !== "refusal" || frame.error.code !== "unauthorized") return;
    line.onclose = null;
    remembered.set("logout", undefined);
    logoutIsDue.set(false);
  };
}

function openSocket(token: string): WebSocket {
  const opened = new WebSocket(location.origin.replace(/^http/, "ws") + dashboardRoutes.socket);
  opened.onopen = () => opened.send(JSON.stringify({ token } satisfies PageFrame));
  return opened;
}

function hangUp(): void {
  clearTimeout(timer);
  if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
  socket = undefined;
  const hint = "a change may or may not have been made: look before you repeat it";
  for (const each of pending.values())
    each.reject(new GrigriError("unreachable", "lost the connection to the controller", { hint }));
  pending.clear();
}

function connect(given: string, failures: number): void {
  hangUp();
  let token = given;
  let tries = failures;
  const lost = (): void => {
    const before = session.value;
    session.set("welcome" in before ? { is: "offline", welcome: before.welcome } : { is: "connecting", failed: true });
    hangUp();
    const pauseMs = Math.min(longestPauseMs, 250 * 2 ** tries) * (0.5 + Math.random() / 2);
    timer = setTimeout(() => connect(token, tries + 1), pauseMs);
  };
  // A controller that is frozen, or cut off, closes nothing.
  const expectMore = (): void => {
    clearTimeout(timer);
    timer = setTimeout(lost, 3 * heartbeatMs);
  };
  socket = openSocket(token);
  socket.onclose = lost;
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    expectMore();
    const frame: ControllerFrame = JSON.parse(data);
    if (frame.is === "refusal") refused(token, GrigriError.fromJSON(frame.error));
    else if (frame.is === "welcome") {
      [token, tries] = [frame.welcome.token, 0];
      welcomed(frame.welcome, token !== given);
    } else if (frame.is === "event") pending.get(frame.id)?.event?.(frame.value, data.length);
    else if (frame.is !== "beat") {
      if (frame.is === "error") pending.get(frame.id)?.reject(GrigriError.fromJSON(frame.error));
      else pending.get(frame.id)?.resolve(frame.value);
      pending.delete(frame.id);
    }
  };
  expectMore();
}

function welcomed(welcome: Welcome, isNew: boolean): void {
  if (isNew) remembered.set("session", welcome.token);
  const before = session.value;
  // The controller has been upgraded.
  if ("welcome" in before && before.welcome.build !== welcome.build) location.reload();
  else session.set({ is: "online", welcome });
}

function refused(token: string, reason: GrigriError): void {
  hangUp();
  const stored = remembered.get("session");
  if (stored === token && reason.code !== "too-large") remembered.set("session", undefined);
  // A link has been opened twice, or a newer one in another tab.
  if (stored && stored !== token) logIn(stored);
  else session.set({ is: "out", reason });
}

function send(frame: PageFrame): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

function begin(is: "call" | "stream", name: string, params: unknown, handlers: Pending): number {
  const frame = { id: ++lastId, is, name, params };
  if (session.value.is !== "online") {
    handlers.reject(new GrigriError("unreachable", "not connected to the controller, so nothing was sent"));
  } else if (new Blob([JSON.stringify(frame)]).size > dashboardLimits.frameBytes) {
    const message = `cannot send more than ${dashboardLimits.frameBytes / 2 ** 20} MiB`;
    handlers.reject(new GrigriError("too-large", message, { hint: "use the command line" }));
  } else {
    pending.set(frame.id, handlers);
    send(frame);
  }
  return frame.id;
}

export function call<C extends DashboardCall>(name: C, params: CallParams<C>): Promise<CallResults[C]> {
  return new Promise((resolve, reject) => {
    begin("call", name, params, { resolve: (value) => resolve(value as CallResults[C]), reject });
  });
}

/** Returns the function that stops it. */
export function follow<S extends DashboardStream>(
  name: S,
  params: StreamParams<S>,
  onEvent: (event: StreamEvents[S]) => void,
  onError: (error: GrigriError) => void,
): () => void {
  const id: number = begin("stream", name, params, {
    event(value, bytes) {
      onEvent(value as StreamEvents[S]);
      // A second for each megabyte, so that a large model keeps neither side busy.
      void rest(bytes / 1000).then(() => pending.has(id) && send({ id, is: "more" }));
    },
    resolve() {},
    reject: onError,
  });
  return () => {
    if (pending.delete(id)) send({ id, is: "stop" });
  };
}

/** Also waits until the tab is in sight: one that is hidden costs the controller nothing. */
export async function rest(ms: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  while (document.hidden)
    await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
}
