/** One large model's life: deployed, shown, restarted and destroyed. */
import { median, percentile, timed } from "../row.ts";
import { deploy, deployBlocks, destroy, settle, unitsPerMachine } from "./models.ts";
import { Site } from "./site.ts";

export interface Life {
  readonly units: number;
  readonly hooks: number;
  readonly deployMs: number;
  readonly deployCpuMs: number;
  /** How long each change took to be answered, during the deploy. */
  readonly answersMs: readonly number[];
  readonly statusMs: number;
  readonly peakMegabytes: number;
  readonly databaseMegabytes: number;
  readonly restart: Restart;
  /** NaN if it was left standing. */
  readonly teardownMs: number;
}

interface Restart {
  readonly servingMs: number;
  readonly agentsBackMs: number;
  readonly hooks: number;
  readonly cloudWrites: number;
}

const model = "large";
const changeEveryMs = 100;

/** Changes are sent on the clock, whether or not the last was answered, so that a stall counts for all of its length. */
async function whileChanging(site: Site, work: () => Promise<void>): Promise<number[]> {
  await deploy(site, model, "probe", 0);
  const answers: Promise<number>[] = [];
  const change = (): void => {
    const set = { value: String(answers.length + 1) };
    const answer = timed(() => site.connection.call("set-config", { model, application: "probe", set }));
    // A failure is reported below, once the work has ended.
    answer.catch(() => {});
    answers.push(answer);
  };
  const timer = setInterval(change, changeEveryMs);
  change();
  await work().finally(() => clearInterval(timer));
  return Promise.all(answers);
}

async function restart(site: Site): Promise<Restart> {
  const before = await site.counts();
  await site.killController();
  const start = performance.now();
  await site.command("start-controller");
  await site.connection.call("config", { model, application: "probe" });
  const servingMs = performance.now() - start;
  await site.until(({ connected }) => connected === before.instances);
  const agentsBackMs = performance.now() - start;
  // Whatever the restart has made due runs before this returns.
  await settle(site, model);
  const { hooks, cloudWrites } = await site.counts();
  return { servingMs, agentsBackMs, hooks: hooks - before.hooks, cloudWrites: cloudWrites - before.cloudWrites };
}

async function check(site: Site, units: number): Promise<void> {
  const { connected, instances, greetings } = await site.counts();
  const machines = units / unitsPerMachine;
  if ([connected, instances, greetings].some((count) => count !== machines))
    throw new Error(`${machines} machines have ${instances} instances, ${connected} agents and ${greetings} hellos`);
}

async function tearDown(site: Site): Promise<number> {
  const took = await timed(() => destroy(site, model));
  const { instances } = await site.counts();
  if (instances > 0) throw new Error(`the teardown left ${instances} instances`);
  return took;
}

export function live(units: number, destroys: boolean, tell: (text: string) => void): Promise<Life> {
  return Site.with(async (site) => {
    tell(`deploying ${units} units, in ${site.folder.root}`);
    await site.connection.call("add-model", { name: model });
    const [start, cpuBefore] = [performance.now(), site.cpuMs()];
    const answersMs = await whileChanging(site, async () => {
      await deployBlocks(site, model, units);
      await settle(site, model);
    });
    const [deployMs, deployCpuMs] = [performance.now() - start, site.cpuMs() - cpuBefore];
    const { hooks } = await site.counts();
    await check(site, units);
    tell(`${hooks} hooks ran in ${Math.round(deployMs)} ms, for ${deployCpuMs} ms of the controller's CPU`);
    tell(
      `changes took ${[0.5, 0.9, 0.99, 1].map((share) => Math.round(percentile(answersMs, share))).join(", ")} ms: the median, 90%, 99% and all`,
    );
    const statuses: number[] = [];
    while (statuses.length < 3) statuses.push(await site.command("status", "--model", model));
    const [peakMegabytes, databaseMegabytes] = [site.memory("peak"), site.disk("model.db")];
    tell(`restarting, with ${Math.round(databaseMegabytes)} MB in the database`);
    const restarted = await restart(site);
    if (destroys) tell("destroying");
    const teardownMs = destroys ? await tearDown(site) : Number.NaN;
    return {
      ...{ units, hooks, deployMs, deployCpuMs, answersMs, databaseMegabytes, teardownMs },
      statusMs: median(statuses),
      peakMegabytes: Math.max(peakMegabytes, site.memory("peak")),
      restart: restarted,
    };
  });
}
