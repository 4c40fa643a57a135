/** Models, machines, units, relations and settings that come and go at a steady pace, beside a model that stays. */
import { setTimeout as pause } from "node:timers/promises";
import { median } from "../row.ts";
import { blockUnits, deploy, deployBlocks, destroy, relate, settle } from "./models.ts";
import { Site } from "./site.ts";

type Sample = Readonly<{ memory: number; database: number; logs: number }>;

/** In megabytes. */
export type Churn = Readonly<{ rounds: number; hooks: number; early: Sample; late: Sample }>;

const lasting = "lasting";
const roundMs = 10_000;

/** About 1,000 hooks. Every name is new, as in a CI system, so whatever is kept by name shows as growth. */
async function round(site: Site, number: number): Promise<void> {
  const { connection } = site;
  const [model, application] = [lasting, `visitor${number}`];
  const passing = `passing${number}`;
  await connection.call("add-model", { name: passing });
  for (const name of ["db", "web"]) await deploy(site, passing, name, 3);
  await relate(site, passing, "db", "web");
  await deploy(site, model, application, 5);
  await relate(site, model, `db${number % 5}`, application);
  await connection.call("set-config", { model, application: `web${number % 5}`, set: { value: String(number) } });
  await Promise.all([settle(site, model), settle(site, passing)]);
  await connection.call("status", { model });
  await connection.call("remove-application", { model, applications: [application] });
  await destroy(site, passing);
  await settle(site, model);
}

export function churn(lengthMs: number, tell: (text: string) => void): Promise<Churn> {
  return Site.with(async (site) => {
    await site.connection.call("add-model", { name: lasting });
    await deployBlocks(site, lasting, blockUnits);
    await settle(site, lasting);
    tell(`churning in ${site.folder.root}`);
    const samples: Sample[] = [];
    const start = performance.now();
    for (let elapsed = 0; elapsed < lengthMs; elapsed = performance.now() - start) {
      await round(site, samples.length + 1);
      const sample = { memory: site.memory("now"), database: site.disk("model.db"), logs: site.disk("logs.db") };
      const figures = Object.entries(sample).map(([name, megabytes]) => `${name} ${megabytes.toFixed(1)} MB`);
      if (samples.push(sample) % 6 === 0)
        tell(`${Math.round(elapsed / 1000)} s, round ${samples.length}: ${figures.join(", ")}`);
      await pause(Math.max(0, Math.min(elapsed + roundMs, lengthMs) - (performance.now() - start)));
    }
    // The first quarter is left to caches, the compiler and the heap's own sizing.
    const quarter = (index: number): Sample => {
      const part = samples.slice(
        Math.floor((samples.length * index) / 4),
        Math.ceil((samples.length * (index + 1)) / 4),
      );
      const of = (field: keyof Sample): number => median(part.map((sample) => sample[field]));
      return { memory: of("memory"), database: of("database"), logs: of("logs") };
    };
    const { hooks } = await site.counts();
    tell(`${samples.length} rounds and ${hooks} hooks`);
    return { rounds: samples.length, hooks, early: quarter(1), late: quarter(3) };
  });
}
