/** Many small models with nothing to do but their routine checks. */
import { setTimeout as pause } from "node:timers/promises";
import { deploy, inParallel, relate, settle } from "./models.ts";
import { Site } from "./site.ts";

export interface Idle {
  readonly megabytes: number;
  readonly percentOfCore: number;
}

/** 2,500 in 600 models. */
const unitsPerModel = 25 / 6;

/**
 * Each unit has a machine of its own. Their `update-status` hooks come close together every five minutes, so only a
 * window of that length is fair.
 */
export function idle(models: number, windowMs: number, tell: (text: string) => void): Promise<Idle> {
  return Site.with(async (site) => {
    const unitsBefore = (index: number): number => Math.round(index * unitsPerModel);
    const units = unitsBefore(models);
    tell(`deploying ${units} units in ${models} models, in ${site.folder.root}`);
    await inParallel(models, async (index) => {
      const name = `m${index}`;
      await site.connection.call("add-model", { name });
      await deploy(site, name, "db", 1);
      await deploy(site, name, "web", unitsBefore(index + 1) - unitsBefore(index) - 1);
      await relate(site, name, "db", "web");
    });
    await inParallel(models, (index) => settle(site, `m${index}`));
    tell(`idling for ${windowMs / 1000} s`);
    const [before, cpuBefore, start] = [await site.counts(), site.cpuMs(), performance.now()];
    await pause(windowMs);
    const percentOfCore = (100 * (site.cpuMs() - cpuBefore)) / (performance.now() - start);
    const { connected, greetings, routineHooks } = await site.counts();
    if (connected !== units || greetings !== units)
      throw new Error(`${units} machines have ${connected} agents, and ${greetings} hellos`);
    tell(`${routineHooks - before.routineHooks} update-status hooks ran`);
    return { megabytes: site.memory("now"), percentOfCore };
  });
}
