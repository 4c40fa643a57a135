import { expect, test } from "vitest";
import { tell } from "./story.ts";

test("doctor finds a stray container inside a host, which harvest deletes, and then a lost agent", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await run("add-machine");
    await deploy("web", { to: ["lxd:0"] });
    const well = await ask("doctor");
    expect(well.findings).toEqual([]);
    expect(well.checks.find(({ name }) => name === "clocks")?.message).toMatch(
      /\d machines agree with the controller$/,
    );

    const [[host, { instances }]] = site.containers.servers;
    const [container] = instances.values();
    const left = { ...container, state: "stopped" as const };
    await run("remove-application", { applications: ["web"] });
    instances.set(left.name, left);
    expect((await ask("doctor")).findings).toMatchObject([
      { kind: "unknown", subject: `container ${left.name} on machine 0 of model "m"` },
    ]);
    await run("harvest", { instances: [left.name] });
    expect(instances.size).toBe(0);

    site.cloud.setState(site.cloud.instances.get(host), "stopped");
    await site.scheduler.sleep(60_000);
    expect((await ask("doctor")).findings).toContainEqual({
      kind: "agent",
      subject: 'machine 0 of model "m"',
      reason: expect.stringContaining("stopped by someone"),
      next: expect.any(String),
    });
  }));
