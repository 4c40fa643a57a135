/** Puts a daemon together from its folder: its certificate, its listeners, and the service behind them. */

import { existsSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import { openCloud } from "../../clouds/registry.ts";
import {
  type ControllerFolder,
  type DaemonState,
  hostPort,
  isDismantling,
  loopback,
  type Manifest,
} from "../../host/controller-folder.ts";
import { identify } from "../../host/processes.ts";
import { systemClock } from "../../host/system.ts";
import { FileVault } from "../../host/vault.ts";
import { defaultApiPort, heartbeatMs } from "../../protocol/wire.ts";
import { migrations } from "../../store/migrations.ts";
import { refuseNewer } from "../../store/upgrade-format.ts";
import type { Backend } from "../api/backend.ts";
import { ApiServer } from "../api/server.ts";
import { whileHeld } from "../cluster/candidacy.ts";
import { Certifier } from "./certifier.ts";
import { listenEverywhere, listenWhenPossible, openListeners } from "./listeners.ts";
import type { Membership } from "./membership.ts";
import { FolderMover } from "./mover.ts";
import type { Note } from "./output.ts";
import { openService, type Service, type ServiceParts } from "./service.ts";
import { folderStorage } from "./storage.ts";
import type { HandOver } from "./upgrade.ts";

export interface Daemon {
  readonly port: number;
  /** With `keepLease`, the other members leave the state to the next process of this folder. */
  stop(keepLease?: boolean): Promise<void>;
}

export interface Succession {
  readonly handOver: HandOver;
  /** Ends this process at once, and has another start. */
  restart(why: string): void;
  /** Given while this release is on trial. Ends the trial, after which there is no way back. */
  readonly confirm?: (() => void) | undefined;
}

const choresEveryMs = 600_000;
/** Long enough for every key to be planned, which is where a bad release would crash. */
const probationMs = 1000;

/** The caller holds the folder's lock, has made it the working directory, and exits if this rejects. */
export async function startDaemon(folder: ControllerFolder, note: Note, succession: Succession): Promise<Daemon> {
  // Read under the lock, and before any write: our starter may be dead, and the controller parked or destroyed since.
  const manifest = runnableManifest(folder);
  refuseNewer(folder.path("database"), migrations.length);
  const { hosted } = manifest;
  const apiPort = folder.root === folder.home ? manifest.apiPort : null;
  const listenAddress = folder.memberFile()?.listenAddress ?? manifest.listenAddress;
  const earlier = folder.daemonState();
  announce(folder, { port: earlier?.port ?? null, listenPort: earlier?.listenPort, ready: false });

  const mover = new FolderMover(folder, manifest.uuid, succession.restart);
  await mover.finish(note);
  const clock = systemClock();
  const vault = new FileVault(folder.path("vaultKey"));
  const certifier = await Certifier.open(folder, clock, vault);
  let endTrial = (): void => {};
  const trial =
    succession.confirm &&
    new Promise<void>((resolve) => {
      endTrial = resolve;
    });
  const parts: ServiceParts = {
    ...{ folder, manifest, clock, note, trial, handOver: succession.handOver },
    caCert: certifier.signer.cert,
    ports: {
      ...{ vault, mover, authority: certifier },
      addresses: () => membership?.addresses() ?? addresses,
      hasCallers: () => server.hasCallers(),
    },
  };
  let service: Service | undefined;
  const url = folder.databaseUrl();
  const membership: Membership | undefined =
    url === undefined
      ? undefined
      : new (await import("./membership.ts")).Membership(url, {
          ...{ folder, manifest, clock, note, restart: succession.restart },
          authorities: () => certifier.trusted,
          keepUp: async (store) => certifier.follow(await store.rows("authorities")),
          async takeOver(tenure) {
            const { postgresStorage } = await import("./postgres-storage.ts");
            const ports: ServiceParts["ports"] = {
              ...parts.ports,
              cluster: membership,
              openCloud: (...place) => whileHeld(openCloud(...place), tenure),
            };
            service = openService({ ...parts, ports }, await postgresStorage(folder, tenure, clock, note));
            await service.supervisor.start();
          },
        });
  if (!membership) service = openService(parts, folderStorage(folder, clock, note));
  /** A standby's front lets no request through. */
  const opened = (): Service => {
    if (service) return service;
    throw new GrigriError("unavailable", "the controller is starting");
  };
  const backend: Backend = {
    serving: () => (trial ? trial.then(() => opened().supervisor.serving()) : opened().supervisor.serving()),
    get charms() {
      return opened().charms;
    },
    get resources() {
      return opened().resources;
    },
    runtime: { find: (sha256) => opened().runtime.find(sha256) },
    bug: (error) => note("unexpected failure", error),
    warn: note,
    cover: (server) => membership?.front.cover(server),
    members: () => membership?.addresses(),
    heartbeatMs,
  };
  const server: ApiServer = new ApiServer(backend, certifier.current.server);
  certifier.onChange((identity) => server.present(identity));

  const port = hosted
    ? await listenEverywhere(server, apiPort ?? defaultApiPort)
    : await openListeners(server, folder, {
        named: apiPort,
        earlier: earlier?.port ?? (folder.root === folder.home ? null : 0),
      });
  const outer = listenAddress ? { host: listenAddress, port: earlier?.listenPort ?? port } : undefined;
  const addresses: readonly string[] = hosted?.addresses ?? [
    hostPort(loopback, port),
    ...(outer ? [hostPort(outer.host, outer.port)] : []),
  ];
  const listenPort = outer?.port ?? earlier?.listenPort;
  // On disk before any machine can be told of it.
  if (listenPort !== earlier?.listenPort) announce(folder, { port, listenPort, ready: false });
  const stopTrying = outer && (await listenWhenPossible(server, outer.host, outer.port, note));
  if (membership) await membership.start(addresses, trial !== undefined || manifest.stage === "bootstrapping");
  else await opened().supervisor.start();
  if (succession.confirm) {
    await pause(probationMs);
    await opened().supervisor.serving();
    succession.confirm();
    endTrial();
  }
  announce(folder, { port, listenPort, ready: true });

  const doChores = async (): Promise<void> => {
    await certifier.renew().finally(() => service?.doChores());
  };
  const chores = setInterval(() => doChores().catch((error) => note("a chore failed", error)), choresEveryMs);
  return {
    port,
    async stop(keepLease = false) {
      clearInterval(chores);
      stopTrying?.();
      await service?.supervisor.stop();
      // Lets the replies to the last commit reach their sockets.
      await new Promise<void>((resolve) => clock.soon(resolve));
      await server.close();
      await service?.close();
      await membership?.stop(keepLease);
    },
  };
}

function announce(folder: ControllerFolder, state: Omit<DaemonState, "version" | "process">): void {
  const self = identify(process.pid);
  if (!self) throw new GrigriError("unsupported", "cannot identify this process", { hint: "mount /proc" });
  folder.saveDaemonState({ version: 1, process: self, ...state });
}

function runnableManifest(folder: ControllerFolder): Manifest {
  const manifest = folder.manifest();
  if (!manifest || isDismantling(manifest)) throw new GrigriError("unavailable", "it is being destroyed");
  if (manifest.parked) throw new GrigriError("unavailable", "it is stopped", { hint: "run: grigri start-controller" });
  // Seeding afresh would make a controller that has forgotten its machines.
  if (manifest.stage !== "bootstrapping" && !existsSync(folder.path("database")) && !folder.databaseUrl()) {
    throw new GrigriError("storage-failed", `${folder.path("database")} is missing`, {
      hint: "run: grigri restore-backup FILE",
    });
  }
  return manifest;
}
