/** The controller's logic, with no I/O of its own: users' calls and agents' channels in, the engine behind. */

import type { Channel } from "../base/ports.ts";
import type { Cloud, Trace } from "../clouds/cloud.ts";
import type { ContainerHost } from "../clouds/container-host.ts";
import { openHostLxd } from "../clouds/lxd/on-machine.ts";
import { refOf } from "../engine/effect.ts";
import { Engine } from "../engine/engine.ts";
import { providerModule } from "../engine/narration.ts";
import { State } from "../engine/state.ts";
import { isFileOfMachine } from "../model/charms.ts";
import { isOnCloud } from "../model/machines.ts";
import { cloudSettings } from "../model/model-config.ts";
import { World } from "../model/world.ts";
import { defaultApiPort } from "../protocol/wire.ts";
import { authorize } from "./access/authorize.ts";
import { Authenticator } from "./access/identity.ts";
import type { Transfer } from "./access/permissions.ts";
import { type Admission, admitBrowser } from "./access/visits.ts";
import { bootData } from "./agents/seed.ts";
import { AgentSessions } from "./agents/sessions.ts";
import { AuthorityKeeper } from "./authority/keeper.ts";
import { keepMembers } from "./cluster/keeper.ts";
import type { Context } from "./context.ts";
import { writeFirstRows } from "./first-rows.ts";
import { chronicle } from "./history-events.ts";
import { ModelLogs } from "./model-logs.ts";
import { keepNoted } from "./note.ts";
import { dispatchCall, dispatchStream } from "./operations/dispatch.ts";
import { placeOf } from "./places.ts";
import type { Caller, ControllerPorts, ControllerSeed } from "./ports.ts";
import { digest, matchesDigest } from "./secrets.ts";
import { recordStatuses } from "./status-history.ts";

export interface Controller {
  /** For the simulator and the benchmarks to look inside. */
  readonly engine: Engine;
  /** Rejects unless the secret is the user's, and they may log in. Failures are counted by `address`. */
  authenticateUser(name: string, secret: string, address: string): Promise<Caller>;
  /** Takes the token of a dashboard's link or session. */
  admitBrowser(token: string): Promise<Admission>;
  /** Throws unless the caller may use that route. Calls and streams check for themselves. */
  permit(caller: Caller, route: Transfer, model?: string): void;
  /** The authorities to give a client that has these, if any. */
  authoritiesFor(caller: Caller, fingerprints: readonly string[]): string | undefined;
  agentMayFetch(model: string, machine: string, credential: string, sha256: string): boolean;
  /** Whether this is the token of an instance that is booting, or the credential of an enrolled one. */
  mayFetchRuntime(model: string, machine: string, secret: string): boolean;
  /** Resolves once all that the call read or changed is on disk. */
  call(caller: Caller, name: string, params: unknown): Promise<unknown>;
  stream(caller: Caller, name: string, params: unknown, signal: AbortSignal): AsyncIterable<unknown>;
  acceptAgent(channel: Channel): void;
  stop(): Promise<void>;
}

/** The seed is used only if the journal is empty. */
export async function startController(
  ports: ControllerPorts,
  seed: ControllerSeed,
  openHost: (host: ContainerHost) => Cloud = openHostLxd,
): Promise<Controller> {
  const { clock, random, journal } = ports;
  const world = new World(await journal.load());
  let halt = (): void => {};
  const failed = (error: unknown): void => {
    halt();
    ports.failed(error);
  };
  const state = new State(world, { journal, clock, failed, derive: recordStatuses, chronicle });
  if (world.tables.controllers.size === 0) await writeFirstRows(state, ports, seed);

  const logs = new ModelLogs(ports.logs, world, clock);
  const traceOf =
    (type: string): Trace =>
    (line) =>
      logs.write(undefined, "DEBUG", `${providerModule}${type}.http`, line);
  const engine: Engine = new Engine(state, {
    clock,
    random,
    digest,
    log: (model, level, module, message) => logs.write(model, level, module, message),
    apiPort: seed.apiPort ?? defaultApiPort,
    hasCallers: () => ports.hasCallers?.() ?? false,
    openCloud: (cloud) => ports.openCloud(placeOf({ world, ports }, cloud), traceOf(cloud.type)),
    openHost: (model, id) =>
      openHost({
        name: `machine ${id}`,
        instance: refOf(model.attempts.need(model.machines.need(id).instance ?? "")),
        ask: (request) => agents.ask(model, id, "lxd", request),
        settings: () => cloudSettings(model.row.config),
        devices: () =>
          isOnCloud(model.machines.need(id)) ? engine.observers.cloud(model.row.cloud).devices : undefined,
        trace: traceOf("lxd"),
      }),
    uninstall: (model, id) => agents.ask(model, id, "uninstall", {}),
    bootData: (identity) => bootData(ports, world.controller, identity),
  });
  const context: Context = {
    ports: { ...ports, logs },
    world,
    state,
    engine,
    askAgent: (...errand) => agents.ask(...errand),
  };
  const authority = new AuthorityKeeper(context, (level, message) =>
    logs.write(undefined, level, "grigri.authority", message),
  );
  const agents: AgentSessions = new AgentSessions(context, (model, machine) => authority.arrived(model, machine));
  const authenticator = new Authenticator(context);
  const stopNoting = keepNoted(context);
  const stopKeeping = keepMembers(context);
  halt = () => {
    stopKeeping();
    stopNoting();
    authority.stop();
    engine.stop();
    agents.stop();
  };
  state.onChange((changes) => {
    for (const { table, key, after } of changes) {
      if (table === "models" && !after) logs.forget(key);
    }
  });

  return {
    engine,
    authenticateUser: (...credentials) => authenticator.authenticate(...credentials),
    admitBrowser: (token) => admitBrowser(context, token),
    permit: (caller, route, model) => void authorize(world, caller, route, { model }),
    authoritiesFor: ({ user }, fingerprints) => authority.meet(user, fingerprints),
    agentMayFetch(uuid, machine, credential, sha256) {
      const model = world.model(uuid);
      if (!model || !matchesDigest(credential, model.machines.get(machine)?.credentialHash)) return false;
      return isFileOfMachine(model, machine, sha256);
    },
    mayFetchRuntime(uuid, machine, secret) {
      const model = world.model(uuid);
      const hashes = [
        model?.attempts.first("machine", machine)?.tokenHash,
        model?.machines.get(machine)?.credentialHash,
      ];
      return hashes.some((hash) => matchesDigest(secret, hash));
    },
    call: (caller, name, params) => dispatchCall({ ...context, caller }, name, params),
    stream: (caller, name, params, signal) => dispatchStream({ ...context, caller }, name, params, signal),
    acceptAgent: (channel) => agents.accept(channel),
    stop() {
      halt();
      return state.close();
    },
  };
}
