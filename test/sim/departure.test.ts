/** Removing an added host, whose agent is the only one who can say that grigri is off it. */
import { expect, test } from "vitest";
import { addHost, tell } from "./story.ts";

function withHost(play) {
  return tell(
    async (story) => {
      const { machine } = await addHost(story, "root@near");
      const machines = async () => Object.keys((await story.ask("status")).status.machines);
      await play({ ...story, machine, machines });
    },
    {},
    { machines: "given" },
  );
}

test("the agent ends as soon as its host is dropped", () =>
  withHost(async ({ site, ask, machine, machines }) => {
    await ask("remove-machine", { machines: ["0"] });
    await site.scheduler.sleep(1000);
    expect([machine.isUninstalled, machine.hasEnded, await machines()]).toEqual([true, true, []]);
  }));

test("wherever the controller dies during the uninstall, the host is dropped and its agent ends", async () => {
  for (let ms = 0; ms < 300; ms += 4) {
    await withHost(async ({ site, ask, machine, machines }) => {
      await ask("remove-machine", { machines: ["0"] });
      await site.scheduler.sleep(ms);
      site.running.process.crash();
      await site.scheduler.sleep(40_000);
      expect([machine.isUninstalled, machine.hasEnded, await machines()], `at ${ms} ms`).toEqual([true, true, []]);
    });
  }
});
