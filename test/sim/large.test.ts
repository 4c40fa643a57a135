/** More waits than a stream explains at once. */
import { expect, test } from "vitest";
import { Site } from "./site.ts";

test("wait counts every cause of a large deploy, and names only the first", async () => {
  const site = new Site(1);
  const { scheduler } = site;
  await scheduler.run(site.bootstrap());
  while (!site.running) await scheduler.run(scheduler.sleep(500));
  await scheduler.run(site.call("add-model", { name: "m" }));
  site.cloud.freeMemory = 0;
  await scheduler.run(scheduler.sleep(60_000));
  await scheduler.run(site.call("add-machine", { model: "m", count: 250 }));
  await scheduler.run(scheduler.sleep(5000));

  const event = await scheduler.run(site.watch("wait", { model: "m" }, 5000, () => true));
  site.close();
  expect(event).toMatchObject({ state: "waiting", total: 250 });
  expect(event.unmet).toHaveLength(100);
});
