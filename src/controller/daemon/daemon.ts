/** Puts a controller together from its folder: the real ports, the API, and the chores. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import type { Config } from "../../charm/definition.ts";
import { openCloud } from "../../clouds/registry.ts";
import { type Certificates, localNames, renewCertificates } from "../../host/certificates.ts";
import {
  type ControllerFolder,
  type DaemonState,
  hostPort,
  isDismantling,
  loopback,
  type Manifest,
} from "../../host/controller-folder.ts";
import { inspectFolder } from "../../host/health.ts";
import { identify } from "../../host/processes.ts";
import { useProxySettings } from "../../host/proxy.ts";
import { mirrorVariable } from "../../host/runtime-node.ts";
import { RuntimeStore } from "../../host/runtime-store.ts";
import { systemClock, systemRandom } from "../../host/system.ts";
import type { Release } from "../../host/upgrade-releases.ts";
import { FileVault } from "../../host/vault.ts";
import { proxyVariablesOf } from "../../model/model-config.ts";
import type { World } from "../../model/world.ts";
import { defaultApiPort, heartbeatMs, serverName } from "../../protocol/wire.ts";
import { migrations } from "../../store/migrations.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import { refuseNewer } from "../../store/upgrade-format.ts";
import type { Backend } from "../api/backend.ts";
import { ApiServer } from "../api/server.ts";
import { startController } from "../controller.ts";
import { firstConfig } from "../first-rows.ts";
import type { ControllerPorts, ControllerSeed, Vault } from "../ports.ts";
import { packFolder } from "./backup.ts";
import { CharmStore } from "./charm-store.ts";
import { FileStore } from "./file-store.ts";
import { listenEverywhere, listenWhenPossible, openListeners } from "./listeners.ts";
import { SqliteLogBook } from "./log-book.ts";
import { LogForwarding } from "./log-forwarding.ts";
import type { Note } from "./output.ts";
import { placesNoter } from "./places.ts";
import { runtimePorts } from "./runtime.ts";
import { type Loaded, Supervisor } from "./supervisor.ts";
import { keepSwept } from "./sweeper.ts";
import { FolderUpgrades } from "./upgrade.ts";

export interface Daemon {
  readonly port: number;
  stop(): Promise<void>;
}

export interface Succession {
  /** Stops this daemon, and starts the release in its place. */
  handOver(from: Release, to: Release): void;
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
  const certify = (): Promise<Certificates> =>
    renewCertificates(folder.path("certificates"), localNames(serverName), clock.now());
  const certificates = await certify();
  const vault = new FileVault(folder.path("vaultKey"));
  const seed = seedOf(manifest, certificates, vault);
  const runtime = new RuntimeStore(folder.path("runtime"), {
    mirror: process.env[mirrorVariable] || manifest.nodeMirror,
  });
  // The last that was loaded, whose settings stay in force during a reload.
  let world: World | undefined;
  const ownConfig = (): Config => world?.tables.models.first("name", "controller")?.config ?? firstConfig(seed);
  const charms = new CharmStore(folder.path("charms"), clock);
  const resources = new FileStore(folder.path("resources"), "resource", clock);
  let sweepFiles: (() => Promise<void>) | undefined;
  const logs = new SqliteLogBook(folder.path("logBook"), clock, note);
  const forwarding = new LogForwarding(logs, vault);
  const upgrades = new FolderUpgrades(folder, succession.handOver);
  let endTrial = (): void => {};
  const trial =
    succession.confirm &&
    new Promise<void>((resolve) => {
      endTrial = resolve;
    });
  const ports: Omit<ControllerPorts, "journal" | "failed"> = {
    ...{ clock, random: systemRandom, charms, resources, logs, vault, upgrades, openCloud },
    addresses: () => addresses,
    backup: () => packFolder(folder),
    inspect: () => ({ ...inspectFolder(folder), logFailure: logs.failure, forwarding: forwarding.health() }),
    ...runtimePorts(runtime, { ofController: ownConfig, of: (model) => world?.model(model)?.row.config }),
    notePlaces: placesNoter(folder, seed, () => supervisor.controller),
  };
  const supervisor: Supervisor = new Supervisor(
    async (failed) => {
      const loaded = await load(folder, { ...ports, failed }, seed, trial);
      world = loaded.controller.engine.state.world;
      forwarding.follow(loaded.controller.engine.state);
      sweepFiles = keepSwept(loaded.controller.engine.state, [charms, resources], (error) =>
        note("a sweep failed", error),
      );
      return loaded;
    },
    clock,
    note,
  );
  useProxySettings(() => proxyVariablesOf(ownConfig()));
  const bug = (error: unknown): void => note("unexpected failure", error);
  const backend: Backend = {
    serving: () => (trial ? trial.then(() => supervisor.serving()) : supervisor.serving()),
    runtime: { find: (sha256) => runtime.find(sha256) ?? upgrades.findAgent(sha256) },
    ...{ charms, resources, bug, heartbeatMs },
  };
  const server = new ApiServer(backend, certificates.server);

  const port = hosted
    ? await listenEverywhere(server, apiPort ?? defaultApiPort)
    : await openListeners(server, { named: apiPort, earlier: earlier?.port ?? null });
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
    logs.trim();
    await sweepFiles?.();
    server.present((await certify()).server);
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
      forwarding.stop();
      logs.close();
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

function seedOf(manifest: Manifest, { authority }: Certificates, vault: Vault): ControllerSeed {
  const { uuid, name, password, apiPort, cloud, config, modelDefaults = {}, hosted } = manifest;
  const adminPasswordSha256 = createHash("sha256").update(password).digest("hex");
  const seed = { uuid, name, caCert: authority.cert, apiPort, adminPasswordSha256, cloud, config, modelDefaults };
  if (!hosted) return seed;
  const stored = hosted.credential;
  const credential = stored && { name: stored.name, value: JSON.parse(vault.open(stored.sealed)) };
  return { ...seed, hosted: { ...hosted, credential } };
}

async function load(
  folder: ControllerFolder,
  ports: Omit<ControllerPorts, "journal">,
  seed: ControllerSeed,
  trial: Promise<void> | undefined,
): Promise<Loaded> {
  const journal = openJournal(folder.path("database"));
  try {
    // Intent comes before effect, so a release that cannot commit does nothing that going back would forget.
    let held: Promise<void> | undefined;
    const commit: typeof journal.commit = (...args) =>
      held ? held.then(() => journal.commit(...args)) : journal.commit(...args);
    const controller = await startController({ ...ports, journal: { ...journal, commit } }, seed);
    held = trial;
    return { controller, unload: () => controller.stop().finally(() => journal.close()) };
  } catch (error) {
    await journal.close();
    throw error;
  }
}
