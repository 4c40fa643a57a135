/** A controller's folder: its files and their formats. The daemon and the admin commands meet only here. */

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { CloudDefinition, Place } from "../base/cloud-definition.ts";
import { type ErrorJson, GrigriError } from "../base/errors.ts";
import type { Rule } from "../base/firewall.ts";
import type { CloudFacts, Mark } from "../base/instances.ts";
import type { Strings } from "../base/records.ts";
import { readVersioned, writeDurably } from "./files.ts";
import type { ProcessId } from "./processes.ts";

export const controllerFiles = {
  manifest: "manifest.json",
  daemonState: "daemon.json",
  certificates: "certificates.json",
  /** Held by the daemon for as long as it lives: one writer per database. */
  daemonLock: "daemon.lock",
  /** Held by a command while it changes the manifest, or starts or stops the daemon. */
  adminLock: "admin.lock",
  database: "model.db",
  /** Present if the state is in PostgreSQL, and says where. */
  databaseUrl: "database.json",
  /** A MoveFile; the SQLite files that a move has left behind; and the model that a restore found in PostgreSQL. */
  move: "move.json",
  beforeMove: "before-move",
  replacedDatabase: "replaced.db",
  /** On an instance, copies of the files that the database's URL names. */
  databaseTls: "database-tls",
  /** The folders of a local controller's further daemons. */
  members: "members",
  /** A MemberFile. No backup holds it, since two folders must never be one member. */
  member: "member.json",
  /** These two exist only during an upgrade. */
  rehearsalDatabase: "model.db.rehearsal",
  beforeUpgrade: "before-upgrade",
  /** A ReleaseRecord, and the programs that it names. */
  release: "release.json",
  releases: "releases",
  vaultKey: "vault-key.json",
  /** A PlacesNote. A hosted controller keeps it with its instance instead. */
  places: "places.json",
  /** Only in the client's folder for a hosted controller. */
  sshKeys: "ssh",
  runtime: "runtime",
  logBook: "logs.db",
  output: "daemon.log",
  charms: "charms",
  resources: "resources",
  machines: "machines",
  /** Machines mount this folder, so it holds nothing else and is never made anew. */
  socketFolder: "socket",
  socket: "socket/api.sock",
} as const;

type ControllerFile = keyof typeof controllerFiles;

/** A local controller's further daemons use the first one's. */
const sharedFiles: ReadonlySet<ControllerFile> = new Set([
  ...(["manifest", "adminLock", "databaseUrl", "vaultKey", "places"] as const),
  ...(["members", "machines", "socketFolder"] as const),
]);

export interface MemberFile {
  readonly version: 1;
  /** Random. The daemon chooses it at its first start. */
  readonly id?: string;
  /** In place of the manifest's. */
  readonly listenAddress?: string | undefined;
}

/** They hold no data, and are the last files to go. */
export const lockFiles: readonly string[] = [controllerFiles.daemonLock, controllerFiles.adminLock];

/** What the admin commands intend, written before they act on it. The daemon only reads it. */
export interface Manifest {
  readonly version: 1;
  readonly uuid: string;
  readonly name: string;
  readonly password: string;
  readonly cloud: { readonly name: string; readonly type: string; readonly settings: Strings };
  /** The first settings of the `controller` model. */
  readonly config: Strings;
  /** Null if the user named none. */
  readonly apiPort: number | null;
  readonly modelDefaults?: Strings;
  /** Where a local controller also listens, for the machines of other clouds. */
  readonly listenAddress?: string;
  readonly nodeMirror?: string | undefined;
  /** Only on the instance of a hosted controller. */
  readonly hosted?: Hosted;
  /** These two only in the client's folder for a hosted controller. The credential is named, and not stored. */
  readonly plan?: HostingPlan | undefined;
  readonly credential?: string | undefined;
  /** The daemon never starts again once `emptied`, with every model gone, or `killed`, with any number left. */
  readonly stage: "bootstrapping" | "ready" | "destroying" | "emptied" | "killed";
  readonly parked: boolean;
  /** The teardown's report, kept for whichever command finishes the job. */
  readonly notes: readonly string[];
  readonly abandoned?: readonly string[];
}

export function isDismantling({ stage }: Manifest): boolean {
  return stage === "emptied" || stage === "killed";
}

/** The instance that a bootstrap is to make. */
export interface HostingPlan {
  readonly facts: CloudFacts;
  /** The UUID of the `controller` model. */
  readonly model: string;
  readonly base: string;
  readonly constraints: string;
  readonly placement?: string | undefined;
}

/** Of a controller that lives on an instance of its cloud. */
export interface Hosted {
  readonly definition: CloudDefinition;
  /** Its value is JSON, sealed with the folder's vault key. */
  readonly credential: { readonly name: string; readonly sealed: string } | null;
  readonly mark: Mark;
  readonly instanceId: string | null;
  readonly base: string;
  readonly constraints: string;
  readonly tokenSha256: string;
  /** Each is a `host:port` at which the API is reached. */
  readonly addresses: readonly string[];
}

/** Every place in which a controller may have made something, for a client that must sweep without it. */
interface PlacesNote {
  readonly version: 1;
  readonly places: Places;
  /** The rules of a hosted controller's own baseline group. */
  readonly baseline?: readonly Rule[] | undefined;
}
type Places = readonly Omit<Place, "credential">[];

export function formatPlacesNote(places: Places, baseline?: readonly Rule[]): string {
  // Field by field, so that a credential cannot slip in.
  const listed = places.map(({ name, type, settings }) => ({ name, type, settings }));
  return JSON.stringify({ version: 1, places: listed, baseline } satisfies PlacesNote);
}

export function parsePlacesNote(text: string): Places {
  try {
    const { version, places } = JSON.parse(text) as PlacesNote;
    if (version === 1 && places.every(({ name, type, settings }) => name && type && settings)) return places;
  } catch {
    // Reported below.
  }
  throw new GrigriError("newer-format", "the controller's note of its clouds is damaged, or a newer grigri wrote it");
}

/** Undefined if the note lists none. */
export function parseBaselineNote(text: string): readonly Rule[] | undefined {
  parsePlacesNote(text);
  const { baseline } = JSON.parse(text) as PlacesNote;
  if (baseline === undefined || (Array.isArray(baseline) && baseline.every(isRule))) return baseline;
  throw new GrigriError("newer-format", "the controller's note of its rules is damaged, or a newer grigri wrote it");
}

/** A field that is left out would admit everything, so each must be there. */
function isRule(rule: Partial<Rule> | null): boolean {
  const { direction, family, protocol, ports, remote } = rule ?? {};
  return (
    (direction === "ingress" || direction === "egress") &&
    (family === 4 || family === 6) &&
    [protocol, remote].every((text) => typeof text === "string" && text !== "") &&
    (ports === null || [ports?.from, ports?.to].every(Number.isInteger))
  );
}

/** Written by the daemon that holds the lock. It outlasts the process, so that the next one knows the port. */
export interface DaemonState {
  readonly version: 1;
  readonly process: ProcessId;
  readonly port: number | null;
  /** The port at the listen address. Machines know it, so once chosen it never changes. */
  readonly listenPort?: number | undefined;
  readonly ready: boolean;
}

/** The one message that a daemon sends to the process that started it. */
export type StartReport =
  | { readonly kind: "ready"; readonly port: number }
  /** Another daemon holds the folder. */
  | { readonly kind: "locked" }
  | { readonly kind: "failed"; readonly error: ErrorJson };

export const loopback = "127.0.0.1";

export function hostPort(address: string, port: number): string {
  return address.includes(":") ? `[${address}]:${port}` : `${address}:${port}`;
}

export class ControllerFolder {
  readonly root: string;
  /** The first daemon's folder, which is this one unless it is in `members`. */
  readonly home: string;

  constructor(root: string) {
    this.root = root;
    this.home = basename(dirname(root)) === controllerFiles.members ? dirname(dirname(root)) : root;
  }

  path(file: ControllerFile): string {
    if (file === "socket" && this.home !== this.root)
      return join(this.path("socketFolder"), `api-${basename(this.root)}.sock`);
    return join(sharedFiles.has(file) ? this.home : this.root, controllerFiles[file]);
  }

  /** On an instance, that of its machine. */
  memberName(): string {
    return this.manifest()?.hosted?.mark.machine ?? (this.home === this.root ? "0" : basename(this.root));
  }

  member(id: string): ControllerFolder {
    return new ControllerFolder(id === "0" ? this.home : join(this.path("members"), id));
  }

  /** Of every daemon of a local controller, the first one's first. */
  allMembers(): ControllerFolder[] {
    const further = existsSync(this.path("members")) ? readdirSync(this.path("members")) : [];
    const ids = further.filter((name) => /^[1-9]\d*$/.test(name)).sort((a, b) => Number(a) - Number(b));
    return ["0", ...ids].map((id) => this.member(id));
  }

  memberFile(): MemberFile | undefined {
    return readVersioned<MemberFile>(this.path("member"), 1);
  }

  saveMemberFile(file: Omit<MemberFile, "version">): void {
    writeDurably(this.path("member"), JSON.stringify({ ...file, version: 1 }));
  }

  /** Undefined if the state is in SQLite. */
  databaseUrl(): string | undefined {
    return readVersioned<{ version: 1; url: string }>(this.path("databaseUrl"), 1)?.url;
  }

  saveDatabaseUrl(url: string): void {
    writeDurably(this.path("databaseUrl"), JSON.stringify({ version: 1, url }));
  }

  manifest(): Manifest | undefined {
    return readVersioned<Manifest>(this.path("manifest"), 1);
  }

  saveManifest(manifest: Manifest): Manifest {
    writeDurably(this.path("manifest"), JSON.stringify(manifest));
    return manifest;
  }

  places(): Places {
    return readVersioned<PlacesNote>(this.path("places"), 1)?.places ?? [];
  }

  savePlaces(places: Places): void {
    writeDurably(this.path("places"), formatPlacesNote(places));
  }

  daemonState(): DaemonState | undefined {
    return readVersioned<DaemonState>(this.path("daemonState"), 1);
  }

  saveDaemonState(state: DaemonState): void {
    writeDurably(this.path("daemonState"), JSON.stringify(state));
  }
}
