/** What the benchmarks do to a site's models. */
import type { Site } from "./site.ts";

export const unitsPerApplication = 10;
export const unitsPerMachine = 5;
/** Twenty machines, and five related pairs of applications. */
export const blockUnits = 2 * unitsPerApplication * unitsPerMachine;

export async function deploy(site: Site, model: string, application: string, units: number, to: string[] = []) {
  await site.connection.call("deploy", { model, application, units, to, charm: site.charm, allowUnisolated: true });
}

export async function relate(site: Site, model: string, provider: string, requirer: string): Promise<void> {
  await site.connection.call("integrate", { model, ends: [`${provider}:out`, `${requirer}:in`] });
}

/** `count` pieces of work, two at a time. */
export async function inParallel(count: number, work: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: 2 }, worker));
}

/** Into a new model. Each unit of an application is on another machine, and so is each unit that it is related to. */
export async function deployBlocks(site: Site, model: string, units: number): Promise<void> {
  await inParallel(units / blockUnits, () =>
    site.connection.call("add-machine", { model, count: 2 * unitsPerApplication }),
  );
  const machines = (row: number): string[] =>
    Array.from({ length: unitsPerApplication }, (_, index) => String(row * unitsPerApplication + index));
  await inParallel(units / unitsPerApplication / 2, async (pair) => {
    const block = Math.floor(pair / unitsPerMachine);
    await deploy(site, model, `db${pair}`, unitsPerApplication, machines(2 * block));
    await deploy(site, model, `web${pair}`, unitsPerApplication, machines(2 * block + 1));
    await relate(site, model, `db${pair}`, `web${pair}`);
  });
}

/** As `grigri wait --status active` does. */
export async function settle(site: Site, model: string): Promise<void> {
  for await (const { state, unmet } of site.connection.stream("wait", { model, statuses: ["active"] }))
    if (state === "failed") throw new Error(`a hook failed in model ${model}: ${JSON.stringify(unmet[0])}`);
}

/** With every hook, as `grigri destroy-model` does. */
export async function destroy(site: Site, name: string): Promise<void> {
  const { uuid: model } = await site.connection.call("show-model", { model: name });
  await site.connection.call("destroy-model", { model });
  for await (const { stuck, unmet } of site.connection.stream("watch-removal", { model }))
    if (stuck) throw new Error(`model ${name} cannot be removed: ${JSON.stringify(unmet[0])}`);
}
