/** What the dashboard's page and the controller send each other. Apart from the schemas, which the page does not load. */
import type { ErrorJson } from "../base/errors.ts";

export const dashboardRoutes = {
  /** GET, with no login: the page's files hold nothing of any model. */
  page: "/dashboard/",
  /** A WebSocket, since a browser allows a host only six other connections for all its tabs. */
  socket: "/dashboard/v1/socket",
} as const;

export const dashboardLimits = {
  linkMs: 2 * 60_000,
  sessionMs: 12 * 3_600_000,
  /** Unused links of one user, and again their sessions. One more ends the oldest. */
  perUser: 10,
  /** Open pages of one session. */
  sockets: 32,
  /** Unfinished calls and streams of one page. */
  requests: 32,
  frameBytes: 4 * 2 ** 20,
  /** All that a stranger may send, and for how long it may stay. */
  greetingBytes: 4096,
  greetingMs: 10_000,
} as const;

/**
 * In place of a token, this and `USER:VISIT` end that visit, and are refused. So a page that was cut off as its user
 * logged out can finish that later, and keeps nothing meanwhile that would let anyone in.
 */
export const logoutPrefix = "logout:";

/** A browser's session can do these alone, so a stolen one cannot set a password, read a secret or renew itself. */
export const dashboardCalls = [
  "controller",
  "models",
  "why",
  "history",
  "firewall",
  "firewall-history",
  "config",
  "actions",
  "set-config",
  "add-unit",
  "remove-unit",
  "run",
  "cancel-task",
  "resolved",
  "close-dashboard",
] as const;
export const dashboardStreams = ["watch-status", "watch-removal", "watch-operation", "debug-log"] as const;

export type DashboardCall = (typeof dashboardCalls)[number];
export type DashboardStream = (typeof dashboardStreams)[number];

/** The first frame is the token of a link or a session. A stream sends an event only when the last has had its `more`. */
export type PageFrame =
  | Readonly<{ token: string }>
  | Readonly<{ id: number; is: "call" | "stream"; name: string; params: unknown }>
  | Readonly<{ id: number; is: "more" | "stop" }>;

export interface Welcome {
  readonly user: string;
  /** The session's. It differs from the one that was sent if that was a link's. */
  readonly token: string;
  /** For `close-dashboard`. */
  readonly visit: string;
  /** Changes with the page's files. */
  readonly build: string;
}

export type ControllerFrame =
  | Readonly<{ is: "welcome"; welcome: Welcome }>
  /** The socket closes next. */
  | Readonly<{ is: "refusal"; error: ErrorJson }>
  | Readonly<{ is: "beat" }>
  | Readonly<{ is: "event" | "result"; id: number; value: unknown }>
  | Readonly<{ is: "error"; id: number; error: ErrorJson }>;
