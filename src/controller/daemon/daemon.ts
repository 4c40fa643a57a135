/** Puts a daemon together from its folder: its certificate, its listeners, and the service behind them. */
import { existsSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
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
import { Certifier } from "./certifier.ts";
import { listenEverywhere, listenWhenPossible, openListeners } from "./listeners.ts";
import type { Note } from "./output.ts";
import { openService, type ServiceParts } from "./service.ts";
import { folderStorage } from "./storage.ts";
import type { HandOver } from "./upgrade.ts";

export interface Daemon {
  readonly port: number;
  stop(): Promise<void>;
}

export interface Succession {
  readonly handOver: HandOver;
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
  const { hosted, listenAddress, apiPort } = manifest;
  const earlier = folder.daemonState();
  announce(folder, { port: earlier?.port ?? null, listenPort: earlier?.listenPort, ready: false });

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
    ports: { vault, authority: certifier, addresses: () => addresses },
  };
  const service = openService(parts, folderStorage(folder, clock, note));
  const { supervisor, charms, resources, runtime } = service;
  const backend: Backend = {
    serving: () => (trial ? trial.then(() => supervisor.serving()) : supervisor.serving()),
    bug: (error) => note("unexpected failure", error),
    ...{ charms, resources, runtime, heartbeatMs },
  };
  const server = new ApiServer(backend, certifier.current.server);
  certifier.onChange((identity) => server.present(identity));

  const port = hosted
    ? await listenEverywhere(server, apiPort ?? defaultApiPort)
    : await openListeners(server, folder, { named: apiPort, earlier: earlier?.port ?? null });
  const outer = listenAddress ? { host: listenAddress, port: earlier?.listenPort ?? port } : undefined;
  const addresses = hosted?.addresses ?? [
    hostPort(loopback, port),
    ...(outer ? [hostPort(outer.host, outer.port)] : []),
  ];
  const listenPort = outer?.port ?? earlier?.listenPort;
  // On disk before any machine can be told of it.
  if (listenPort !== earlier?.listenPort) announce(folder, { port, listenPort, ready: false });
  const stopTrying = outer && (await listenWhenPossible(server, outer.host, outer.port, note));
  await supervisor.start();
  if (succession.confirm) {
    await pause(probationMs);
    await supervisor.serving();
    succession.confirm();
    endTrial();
  }
  announce(folder, { port, listenPort, ready: true });

  const doChores = async (): Promise<void> => {
    await certifier.renew().finally(() => service.doChores());
  };
  const chores = setInterval(() => doChores().catch((error) => note("a chore failed", error)), choresEveryMs);
  return {
    port,
    async stop() {
      clearInterval(chores);
      stopTrying?.();
      await supervisor.stop();
      // Lets the replies to the last commit reach their sockets.
      await new Promise<void>((resolve) => clock.soon(resolve));
      await server.close();
      await service.close();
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
  if (manifest.stage !== "bootstrapping" && !existsSync(folder.path("database"))) {
    throw new GrigriError("storage-failed", `${folder.path("database")} is missing`, {
      hint: "run: grigri restore-backup FILE",
    });
  }
  return manifest;
}
