import { expect, test } from "vitest";
import { tell } from "./story.ts";

test("what rested on a list of instances is planned again when the cloud stops answering", () =>
  tell(async ({ site, ask, run }) => {
    await run("add-machine");
    const ours = [...site.cloud.instances.values()].find(({ mark }) => !mark?.role);
    site.cloud.setState(ours, "gone");
    site.cloud.add({ name: ours.name, mark: ours.mark, state: "stopped", seed: "", foreign: true });
    await site.scheduler.sleep(40_000);
    await run("replace-machine", { machine: "0" });
    site.cloud.reachable = false;
    await site.scheduler.sleep(60_000);
    expect(JSON.stringify(await ask("why"))).toContain("cannot be read");
  }));
