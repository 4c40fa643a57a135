import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cloudContract } from "./cloud-contract.ts";
import { isolations, LocalRig, run } from "./local-rig.ts";

for (const isolation of isolations) {
  cloudContract(`local, as ${isolation}`, () => {
    const rig = new LocalRig(isolation);
    return {
      cloud: rig.cloud,
      copy: async ({ mark }, name) =>
        void (await run("cp", ["-a", rig.machineFolder(mark.name), rig.machineFolder(name)])),
      crash: (ref) => rig.crash(ref),
      damageMark: async ({ mark }) => writeFileSync(join(rig.machineFolder(mark.name), "machine.json"), "{"),
      plant: async ({ mark }, path, text) => {
        const file = join(rig.machineFolder(mark.name), isolation === "namespaces" ? "upper" : "root", path);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, text);
      },
      exists: async (name) => existsSync(rig.machineFolder(name)),
      tearDown: () => rig.tearDown(),
    };
  });
}
