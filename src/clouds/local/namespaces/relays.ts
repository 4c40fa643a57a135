/** A machine's published ports. Each has a process of its own, so changing one never disturbs another. */
import type { Publication } from "../../../base/port-range.ts";
import { isRunning, type ProcessId } from "../../../host/processes.ts";
import { type Place, placesInUse } from "../inventory.ts";
import type { Port } from "../isolation.ts";
import { kill, launch } from "../launch.ts";
import { RunFile, writeScript } from "../run-file.ts";
import { asRoot } from "../user-namespace.ts";
import { withNetworkOf } from "./network.ts";
import relayScript from "./relay.pl";

/** The record outlasts the process, so that the port gets the same place on the host again. */
interface Relay extends Port {
  readonly hostPort: number;
  readonly process: ProcessId;
}

interface Target {
  readonly init: ProcessId;
  readonly address: string;
}

/** Left free even while no controller has it. */
const controllerPort = 17_070;
const anyPort = 0;

const fileOf = (place: Place): RunFile<{ relays: Relay[] }> => new RunFile(place.runFolder, "relays");
const relaysOf = (place: Place): Relay[] => fileOf(place).read()?.relays ?? [];
const samePort = (a: Port, b: Port): boolean => a.protocol === b.protocol && a.port === b.port;

export class Relays {
  readonly #cloudFolder: string;
  readonly #place: Place;

  constructor(cloudFolder: string, place: Place) {
    this.#cloudFolder = cloudFolder;
    this.#place = place;
  }

  async halt(): Promise<void> {
    await this.#end(relaysOf(this.#place));
  }

  async keepOnly(ports: readonly Port[]): Promise<void> {
    const relays = relaysOf(this.#place);
    const kept = relays.filter((relay) => ports.some((port) => samePort(port, relay)));
    if (kept.length === relays.length) return;
    await this.#end(relays.filter((relay) => !kept.includes(relay)));
    fileOf(this.#place).write({ relays: kept });
  }

  async open(ports: readonly Port[], previous: readonly Publication[], target: Target): Promise<Publication[]> {
    const before = relaysOf(this.#place);
    for (const port of ports) {
      const relay = before.find((other) => samePort(other, port));
      if (relay && isRunning(relay.process)) continue;
      const told = previous.find((other) => samePort(other, port))?.address.split(":")[1];
      const accustomed = [Number(told), Number(relay?.hostPort)].filter((number) => number > 0);
      await this.#start(port, [...accustomed, ...this.#freshChoices(port), anyPort], target);
    }
    const relays = relaysOf(this.#place);
    return ports
      .flatMap((port) => relays.filter((relay) => samePort(relay, port)))
      .map(({ protocol, port, hostPort }) => ({ protocol, port, address: `127.0.0.1:${hostPort}` }));
  }

  /** Passes over the ports of machines that are down, which they will want back. */
  #freshChoices({ protocol, port }: Port): number[] {
    const relays = placesInUse(this.#cloudFolder).flatMap(relaysOf);
    const reserved = relays.filter((relay) => relay.protocol === protocol).map((relay) => relay.hostPort);
    const choices = port < 1024 ? [port, 8000 + port] : [port];
    return choices.filter((choice) => choice !== controllerPort && !reserved.includes(choice));
  }

  async #start({ protocol, port }: Port, choices: readonly number[], { init, address }: Target): Promise<void> {
    const place = this.#place;
    const script = writeScript(place.runFolder, "relay.pl", relayScript);
    await withNetworkOf(init, (descriptor) =>
      launch({
        what: `the relay for ${port}/${protocol} of ${place.name}`,
        command: asRoot(
          ["perl", script, "listen", protocol, address, `${port}`, `${init.pid}`, ...choices.map(String)],
          init,
        ),
        log: place.log,
        descriptors: [descriptor],
        record(process, hostPort) {
          const others = relaysOf(place).filter((relay) => !samePort(relay, { protocol, port }));
          fileOf(place).write({ relays: [...others, { protocol, port, hostPort: Number(hostPort), process }] });
        },
      }),
    );
  }

  async #end(relays: readonly Relay[]): Promise<void> {
    await Promise.all(relays.map((relay) => kill(relay.process, this.#place.name)));
  }
}
