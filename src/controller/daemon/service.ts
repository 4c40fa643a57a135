/** All that runs only in the process that owns the state: the real ports, the controller's logic, and its chores. */
import { createHash } from "node:crypto";
import type { Clock } from "../../base/ports.ts";
import type { Config } from "../../charm/definition.ts";
import { openCloud } from "../../clouds/registry.ts";
import type { ControllerFolder, Manifest } from "../../host/controller-folder.ts";
import { inspectFolder } from "../../host/health.ts";
import { useProxySettings } from "../../host/proxy.ts";
import { mirrorVariable } from "../../host/runtime-node.ts";
import { RuntimeStore } from "../../host/runtime-store.ts";
import { systemRandom } from "../../host/system.ts";
import { proxyVariablesOf } from "../../model/model-config.ts";
import type { World } from "../../model/world.ts";
import type { Backend } from "../api/backend.ts";
import { startController } from "../controller.ts";
import { firstConfig } from "../first-rows.ts";
import type { ControllerPorts, ControllerSeed, Vault } from "../ports.ts";
import { LogForwarding } from "./log-forwarding.ts";
import type { Note } from "./output.ts";
import { placesNoter } from "./places.ts";
import { runtimePorts } from "./runtime.ts";
import type { Storage } from "./storage.ts";
import { type Loaded, Supervisor } from "./supervisor.ts";
import { keepSwept } from "./sweeper.ts";
import { FolderUpgrades, type HandOver } from "./upgrade.ts";

export interface ServiceParts {
  readonly folder: ControllerFolder;
  readonly manifest: Manifest;
  readonly caCert: string;
  readonly clock: Clock;
  readonly note: Note;
  readonly handOver: HandOver;
  /** While this release is on trial. Commits wait for it. */
  readonly trial: Promise<void> | undefined;
  /** The ports that the daemon supplies, or replaces. */
  readonly ports: Pick<ControllerPorts, "addresses" | "vault"> & Partial<Omit<ControllerPorts, "journal" | "failed">>;
}

export interface Service extends Pick<Backend, "charms" | "resources" | "runtime"> {
  /** Not started yet. */
  readonly supervisor: Supervisor;
  doChores(): Promise<void>;
  /** After the supervisor has stopped. */
  close(): Promise<void>;
}

export function openService(parts: ServiceParts, storage: Storage): Service {
  const { folder, manifest, clock, note } = parts;
  const { charms, resources, logs } = storage;
  const { vault } = parts.ports;
  const seed = seedOf(manifest, parts.caCert, vault);
  const runtime = new RuntimeStore(folder.path("runtime"), {
    mirror: process.env[mirrorVariable] || manifest.nodeMirror,
  });
  // The last that was loaded, whose settings stay in force during a reload.
  let world: World | undefined;
  const ownConfig = (): Config => world?.tables.models.first("name", "controller")?.config ?? firstConfig(seed);
  let sweepFiles: (() => Promise<void>) | undefined;
  const forwarding = new LogForwarding(logs, vault);
  const upgrades = new FolderUpgrades(folder, parts.handOver, (path) => storage.copyTo(path));
  const ports: Omit<ControllerPorts, "journal" | "failed"> = {
    ...{ clock, random: systemRandom, charms, resources, logs, upgrades, openCloud },
    openCharmhub: async (config) => (await import("./charmhub.ts")).openCharmhub(config, storage),
    backup: () => storage.backup(),
    inspect: () => ({ ...inspectFolder(folder), logFailure: logs.failure, forwarding: forwarding.health() }),
    ...runtimePorts(runtime, { ofController: ownConfig, of: (model) => world?.model(model)?.row.config }),
    notePlaces: placesNoter(folder, seed, () => supervisor.controller),
    ...parts.ports,
  };
  const supervisor: Supervisor = new Supervisor(
    async (failed) => {
      const loaded = await load(storage, { ...ports, failed }, seed, parts.trial);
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
  return {
    ...{ supervisor, charms, resources },
    runtime: { find: (sha256) => runtime.find(sha256) ?? upgrades.findAgent(sha256) },
    async doChores() {
      logs.trim();
      await sweepFiles?.();
    },
    async close() {
      forwarding.stop();
      await storage.close();
    },
  };
}

function seedOf(manifest: Manifest, caCert: string, vault: Vault): ControllerSeed {
  const { uuid, name, password, apiPort, cloud, config, modelDefaults = {}, hosted } = manifest;
  const adminPasswordSha256 = createHash("sha256").update(password).digest("hex");
  const seed = { uuid, name, caCert, apiPort, adminPasswordSha256, cloud, config, modelDefaults };
  if (!hosted) return seed;
  const stored = hosted.credential;
  const credential = stored && { name: stored.name, value: JSON.parse(vault.open(stored.sealed)) };
  return { ...seed, hosted: { ...hosted, credential } };
}

async function load(
  storage: Storage,
  ports: Omit<ControllerPorts, "journal">,
  seed: ControllerSeed,
  trial: Promise<void> | undefined,
): Promise<Loaded> {
  const journal = await storage.openJournal();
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
