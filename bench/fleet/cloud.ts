/** Takes the place of the `local` cloud in the benchmarks' controller. Like a real cloud, it is in another process. */
import { writeFileSync } from "node:fs";
import type { Strings } from "../../src/base/records.ts";
import type { Cloud } from "../../src/clouds/cloud.ts";
import { openLocalCloud as openRealCloud } from "../../src/clouds/local/index.ts";
import { ask, cloudSocket } from "./wire.ts";

export function openLocalCloud(settings: Strings): Cloud {
  const write = async (): Promise<void> => void (await ask(cloudSocket, "write"));
  return {
    settleMs: 1000,
    describe: () => openRealCloud(settings).describe(),
    list: () => ask(cloudSocket, "list"),
    create: ({ mark, seed }) => ask(cloudSocket, "create", mark, seed),
    remove: async ({ mark }) => void (await ask(cloudSocket, "remove", mark.name)),
    bootLog: async () => "",
    ...{ start: write, stop: write, release: write, removeShared: write },
  };
}

// `kill -USR2` leaves a profile of the next ten seconds in the controller's folder.
process.on("SIGUSR2", async () => {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.start");
  await new Promise((resolve) => setTimeout(resolve, 10_000));
  writeFileSync("controller.cpuprofile", JSON.stringify((await session.post("Profiler.stop")).profile));
  session.disconnect();
});
