/**
 * Where things are on the controller's TLS port. Callers authenticate with HTTP Basic: a user by name and password or
 * token, an agent (for downloads) as `machine-<id>@<model uuid>` with its credential. An error is an HTTP status of 400 or
 * more with the body `{error: ErrorJson}`.
 */

export const protocolVersion = 1;
export const defaultApiPort = 17_070;

/** The name in every controller's certificate. Callers trust the CA and this name, not the address. */
export const serverName = "juju-apiserver";

export const routes = {
  /** POST JSON parameters to this plus an operation's name; the reply is `{result}`. */
  call: "/grigri/v1/call/",
  /**
   * POST JSON parameters to this plus a stream's name. The reply is lines of `{event}`, ending with `{end: true}` or
   * `{error}`. An empty line is a heartbeat.
   */
  stream: "/grigri/v1/stream/",
  /** This plus an archive's SHA-256: users HEAD and PUT, agents GET. */
  charm: "/grigri/v1/charms/",
  /** The same for a resource's content. */
  resource: "/grigri/v1/resources/",
  /** GET this plus the SHA-256 of a file of the agent's runtime. A booting machine gives its token as the password. */
  runtime: "/grigri/v1/runtime/",
  /** The agents' WebSocket, one JSON message per frame. Its first call authenticates it. */
  agent: "/grigri/v1/agent",
  /** GET: Prometheus' text format. */
  metrics: "/metrics",
  /** GET or HEAD, with no login: 200 or 503. */
  health: "/health",
} as const;

/** In the reply to a call: the addresses of a controller that may have several members, the owner's first. */
export const membersHeader = "grigri-members";

/** How often a stream shows that it is alive, and a WebSocket is looked at. Three or four missed in a row close it. */
export const heartbeatMs = 5000;

export const limits = {
  requestBytes: 16 * 2 ** 20,
  requestValues: 500_000,
  /** Leaves room around the 64 levels of a YAML file. */
  requestDepth: 100,
  /** Keys and values of one relation bag, of a unit's state, or of an application's leader settings. */
  bagBytes: 4 * 2 ** 20,
  /** Status messages and workload versions are cut to this. */
  statusLength: 4096,
  /** One resource's file. */
  resourceBytes: 4 * 2 ** 30,
  unitsPerCall: 10_000,
} as const;

/** Where a local machine finds its controller's socket, relative to the agent's folder. */
export const localAgentAddress = "unix:controller/api.sock";

/** A client names its authorities by fingerprint. If a rotation has left them behind, the reply has the right ones in base64. */
export const trustHeaders = { held: "grigri-trusts", offered: "grigri-ca-cert" } as const;
