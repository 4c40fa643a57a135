import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { probeLocal } from "../../src/clouds/local/index.ts";
import { Inventory } from "../../src/clouds/local/inventory.ts";
import { readIfPresent } from "../../src/host/files.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import type { Chance } from "../sim/scheduler.ts";
import type { Ground } from "./ground.ts";
import { isAgent, isController, isHook, killer } from "./kills.ts";

export async function localGround(chance: Chance, controller: string): Promise<Ground> {
  const sandbox = new Sandbox();
  const hasLoops =
    process.getuid() === 0 && existsSync("/dev/loop-control") && (await probeLocal()).isolation === "namespaces";
  const home = join(sandbox.data, "local", controller);
  const inventory = new Inventory(join(home, "machines"));
  /** The text of each look-alike's record, by its folder. */
  const copies = new Map<string, string>();
  const recordIn = (folder: string): string => join(folder, "machine.json");
  const machines = () => inventory.all().filter(({ folder }) => !copies.has(folder));
  const processes = () => sandbox.census.processes();
  const killOne = killer(chance, processes);

  return {
    sandbox,
    cloud: ["local"],
    mostMachines: 4,
    storagePools: hasLoops ? ["rootfs", "loop,16M"] : ["rootfs"],
    processes,
    faults: {
      controller: [5, killOne(isController)],
      agent: [4, killOne(isAgent)],
      hook: [3, killOne(isHook)],
      // An agent's parent is its machine's PID 1, or its supervisor.
      machine: [2, killOne(({ pid }, all) => all.some((each) => each.parent === pid && isAgent(each)))],
      "any process": [3, killOne(() => true)],
      everything: [1, () => sandbox.killEverything().then(() => true)],
    },
    instances: async () =>
      machines().flatMap(({ name, record }) => (record?.mark ? [{ name, mark: record.mark }] : [])),
    async addLookAlike(original) {
      const folder = machines().find(({ name }) => name === original.name)?.folder;
      const [copy, record] = [`${folder}-copy`, readIfPresent(recordIn(folder))];
      copies.set(copy, record);
      mkdirSync(copy, { recursive: true });
      writeFileSync(recordIn(copy), record);
    },
    meddlings: async () =>
      [...copies].flatMap(([folder, record]) =>
        readIfPresent(recordIn(folder)) === record && readdirSync(folder).length === 1 ? [] : [folder],
      ),
    output: async () =>
      [join(home, "daemon.log"), ...machines().map(({ log }) => log)].map((path) => readIfPresent(path)).join("\n"),
    async leftovers() {
      for (const folder of copies.keys()) rmSync(folder, { recursive: true, force: true });
      const local = join(sandbox.data, "local");
      const entries = existsSync(local) ? readdirSync(local, { recursive: true, withFileTypes: true }) : [];
      // The folders above a look-alike had to stay.
      const files = entries.filter((entry) => copies.size === 0 || !entry.isDirectory());
      const loops = readdirSync("/sys/block").filter((name) =>
        readIfPresent(`/sys/block/${name}/loop/backing_file`)?.includes("/soaked-"),
      );
      return [
        ...sandbox.census.leftovers(),
        ...loops.map((name) => `loop device ${name}`),
        ...files.map(({ name }) => `file ${name}`),
      ];
    },
  };
}
