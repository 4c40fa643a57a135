/** docs/juju-api.md states each of these. */
export const jujuLimits = {
  /** All that a stranger may send, and how long it may take to log in. */
  greetingBytes: 64 * 2 ** 10,
  greetingMs: 20_000,
  /** Further requests stay unread until one of these has been answered. */
  requestsAtOnce: 32,
  /** Fewer than the above, so that those which wait for a change leave room for others. */
  watchers: 16,
  /** For one user, log streams included. */
  connections: 256,
  /** In one list of a request. */
  entries: 1000,
  replyBytes: 64 * 2 ** 20,
  /** python-libjuju closes a connection that brings a frame of 4 MiB. */
  deltaBytes: 3 * 2 ** 20,
  /** For one user. A further one takes the place of the oldest. */
  pendingResources: 1000,
  /** A script may block its event loop, and answer no ping meanwhile. */
  silentMs: 300_000,
} as const;
