/** The controller's own engine, run by a client while there is no controller. */
import type { Place } from "../base/cloud-definition.ts";
import type { CloudFacts } from "../base/instances.ts";
import { type Clock, type Random, sleep } from "../base/ports.ts";
import type { Cloud } from "../clouds/cloud.ts";
import { World } from "../model/world.ts";
import { type Reason, rootCauses } from "../plan/explain.ts";
import { Engine, type EnginePorts } from "./engine.ts";
import type { Journal } from "./journal.ts";
import { State } from "./state.ts";
import { stuckWatch } from "./stuck.ts";

const lookEveryMs = 50;

export interface ClientPorts extends Pick<EnginePorts, "keepEvidence" | "keepsBroken"> {
  readonly clock: Clock;
  readonly random: Random;
  /** For the firewall of a controller that is being made. */
  readonly apiPort?: number | undefined;
  openCloud(place: Place): Cloud;
  progress(unmet: readonly Reason[]): void;
  /** What an instance that the client makes is to run at every boot. */
  readonly script?: string | undefined;
}

export class ClientEngine {
  readonly engine: Engine;
  readonly state: State;
  readonly #ports: ClientPorts;
  #failure: unknown;

  /** Each place's id is its index. Credentials stay out of the journal. */
  static async open(
    ports: ClientPorts,
    journal: Journal,
    controller: string,
    places: readonly Readonly<{ place: Place; facts: CloudFacts }>[],
  ): Promise<ClientEngine> {
    const self = new ClientEngine(ports, journal, new World(await journal.load()), places);
    const { tables } = self.state.world;
    self.state.transact(() => {
      // Dying, so that a place stays when its last model goes.
      const row = { uuid: controller, name: "", life: "dying", epoch: 0, caCert: "", modelDefaults: {} } as const;
      tables.controllers.put({ ...row, cloud: "0" });
      tables.users.put({ name: "admin", password: "" });
      for (const [index, { place, facts }] of places.entries()) {
        const { name, type, settings } = place;
        const definition = { type, authTypes: [], endpoint: "", regions: [], config: {}, caCertificates: [] };
        tables.definitions.put({ name, definition });
        tables.clouds.put({ id: String(index), name, type, settings, credential: null, facts });
      }
    });
    return self;
  }

  private constructor(ports: ClientPorts, journal: Journal, world: World, places: readonly { place: Place }[]) {
    const { clock, random } = ports;
    this.#ports = ports;
    this.state = new State(world, { journal, clock, failed: (error) => this.#fail(error) });
    this.engine = new Engine(this.state, {
      clock,
      random,
      apiPort: ports.apiPort ?? 0,
      openCloud: ({ id }) => ports.openCloud(places[Number(id)]?.place as Place),
      // No agent enrols here: the client installs what it needs itself.
      digest: () => "",
      bootData: async () => ({ seed: "", script: ports.script ?? "" }),
      log() {},
      keepEvidence: (attempt, evidence) => ports.keepEvidence?.(attempt, evidence) ?? "",
      get keepsBroken() {
        return ports.keepsBroken;
      },
    });
  }

  /** Lets the engine work until `pending` returns null. Resolves to what is stuck, if it never gets there. */
  async until(pending: () => readonly Reason[] | null): Promise<readonly Reason[]> {
    const { clock, progress } = this.#ports;
    const isStuck = stuckWatch(clock);
    for (;;) {
      if (this.#failure) throw this.#failure;
      const more = pending();
      if (more === null) return [];
      const { engine } = this;
      const causes = this.state.world
        .models()
        .flatMap((model) => rootCauses(engine.view(model), engine.loop.waiting(model.row.uuid).values()))
        .concat(more);
      if (isStuck(causes)) return causes;
      progress(causes);
      await sleep(clock, lookEveryMs);
    }
  }

  async stop(): Promise<void> {
    this.engine.stop();
    await this.state.close();
  }

  #fail(error: unknown): void {
    this.#failure = error;
    this.engine.stop();
  }
}
