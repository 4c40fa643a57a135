/** Where a server is: a socket on this host, or a TLS port. */
import { accessSync, constants, existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";

export type Endpoint =
  | Readonly<{ kind: "socket"; path: string }>
  /** An IPv6 `host` is in brackets. */
  | Readonly<{ kind: "tls"; host: string; port: number }>;

const defaultPort = 8443;
const usualSockets = [
  "/var/snap/lxd/common/lxd/unix.socket",
  "/var/lib/lxd/unix.socket",
  "/run/incus/unix.socket",
  "/var/lib/incus/unix.socket",
];

/** Undefined means whichever socket this host has. */
export function parseEndpoint(text: string): Endpoint | undefined {
  const path = text.replace(/^unix:(\/\/)?/, "");
  if (path === "") return undefined;
  if (isAbsolute(path)) return { kind: "socket", path };
  const written = text.includes("://") ? text : `https://${text}`;
  const url = path === text && URL.canParse(written) ? new URL(written) : undefined;
  if (url?.protocol !== "https:" || url.href !== `${url.origin}/` || !/^[\w[]/.test(url.hostname)) {
    // Not quoted if it may hold a password.
    throw new GrigriError("invalid", `${text.includes("@") ? "that" : JSON.stringify(text)} is not an LXD endpoint`, {
      hint: "write https://HOST:8443, or unix:///PATH for a socket",
    });
  }
  // URL drops a port that is the scheme's default.
  const port = Number(url.port) || (/:443\/?$/.test(text) ? 443 : defaultPort);
  return { kind: "tls", host: url.hostname, port };
}

export function formatEndpoint(endpoint: Endpoint): string {
  return endpoint.kind === "socket" ? `unix://${endpoint.path}` : `https://${endpoint.host}:${endpoint.port}`;
}

/** A variable that is set rules out the usual paths: falling back on them would reach a server that was not meant. */
export function socketCandidates(env: NodeJS.ProcessEnv = process.env): string[] {
  const inFolder = (folder: string | undefined): string | undefined => folder && join(folder, "unix.socket");
  const named = [env.LXD_SOCKET, inFolder(env.LXD_DIR), env.INCUS_SOCKET, inFolder(env.INCUS_DIR)];
  const first = named.find(Boolean);
  return first ? [resolve(first)] : usualSockets;
}

/** Prefers a socket that this user may open. Any other is still worth naming in a diagnosis. */
export function findSocket(candidates = socketCandidates()): Endpoint | undefined {
  const path = candidates.find((each) => !accessError(each)) ?? candidates.find(isPresent);
  return path === undefined ? undefined : { kind: "socket", path };
}

export function resolveEndpoint(text: string): Endpoint {
  const endpoint = parseEndpoint(text) ?? findSocket();
  if (endpoint) return endpoint;
  throw new GrigriError("unreachable", "cannot find LXD or Incus on this host", {
    detail: `there is no socket at ${socketCandidates().join(", ")}`,
    hint: 'install it ("snap install lxd", then "lxd init --auto"), set LXD_SOCKET, or add a remote server with "grigri add-cloud"',
  });
}

/** A folder that this user may not search hides its socket. */
function isPresent(path: string): boolean {
  return existsSync(path) || accessError(path) === "EACCES";
}

function accessError(path: string): string | undefined {
  try {
    accessSync(path, constants.W_OK);
    return undefined;
  } catch (error) {
    return errnoOf(error);
  }
}
