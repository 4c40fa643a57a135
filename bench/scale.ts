/** The real controller, store and agents in the simulator, where a model can be larger than this host could run. */
import { charmSha256 } from "../test/sim/charm.ts";
import { Site } from "../test/sim/site.ts";
import { type Group, interleaved } from "./row.ts";

const unitsEach = 10;
const patienceMs = 3_000_000;

class SimulatedModel {
  readonly site = new Site(0);
  #model = "";
  #changes = 0;

  /** Each application has a machine of its own for its ten units. */
  async build(applications: number): Promise<this> {
    const { site } = this;
    site.scheduler.tracing = false;
    site.cloud.cores = applications;
    site.cloud.freeMemory = 2 ** 30;
    await site.scheduler.run(site.bootstrap());
    while (!site.running) await site.scheduler.run(site.scheduler.sleep(500));
    await site.scheduler.run(this.#deploy(applications));
    return this;
  }

  /** Milliseconds of CPU from the command until its last hook is committed. */
  async changeConfig(): Promise<number> {
    const value = ++this.#changes;
    const before = process.cpuUsage();
    await this.site.scheduler.run(this.#configure(`app${value % 50}`, value));
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  }

  async #deploy(applications: number): Promise<void> {
    const { site } = this;
    await site.call("add-model", { name: "m", config: { "update-status-hook-interval": "60m" } });
    const model = (await site.call("show-model", { model: "m" })).uuid;
    this.#model = model;
    await site.call("add-machine", { model, count: applications });
    const deploy = (machine: number): Promise<unknown> => {
      const to = Array<string>(unitsEach).fill(String(machine));
      return site.call("deploy", { model, application: `app${machine}`, units: unitsEach, to, charm: charmSha256 });
    };
    await Promise.all(Array.from({ length: applications }, (_, machine) => deploy(machine)));
    await this.#settle();
  }

  async #configure(application: string, value: number): Promise<void> {
    await this.site.call("set-config", { model: this.#model, application, set: { value: String(value) } });
    await this.#settle();
  }

  async #settle(): Promise<void> {
    const ending = await this.site.watch("wait", { model: this.#model }, patienceMs);
    if (ending?.state !== "settled") throw new Error(`the simulated model did not settle: ${JSON.stringify(ending)}`);
  }
}

export const scale: Group<Readonly<Record<"small" | "large", SimulatedModel>>> = {
  name: "scale",
  open: async () => ({ small: await new SimulatedModel().build(50), large: await new SimulatedModel().build(500) }),
  async close(models) {
    for (const { site } of Object.values(models)) site.close();
  },
  rows: [
    {
      name: "config",
      title: "CPU for a config change among 500 applications",
      unit: "ms",
      against: "among 50",
      // The same cost, give or take what a larger heap does to the processor's caches.
      aim: { ratio: 1.2 },
      measure: ({ small, large }) =>
        interleaved(
          40,
          () => large.changeConfig(),
          () => small.changeConfig(),
        ),
    },
  ],
};
