/** `npm run soak -- local|lxd [--minutes N] [--seed N] [--pause SECONDS]`. See docs/labs.md. */
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { packageFile } from "../../src/host/installation.ts";
import { lab } from "../labs/lab.ts";
import { Chance } from "../sim/scheduler.ts";
import { Diary } from "./diary.ts";
import { localGround } from "./local.ts";
import { lxdGround } from "./lxd.ts";
import { controllerName, Soak } from "./soak.ts";

function refuse(): never {
  console.error("usage: npm run soak -- local|lxd [--minutes N] [--seed N] [--pause SECONDS]");
  process.exit(2);
}

function readOptions(): { cloud: string; minutes?: number; seed?: number; pause?: number } {
  const number = { type: "string" } as const;
  try {
    const options = { minutes: number, seed: number, pause: number };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const numbers = Object.entries(values).map(([name, text]) => [name, /^\d+$/.test(text) ? Number(text) : refuse()]);
    return { cloud: /^(local|lxd)$/.exec(positionals.join())?.[0] ?? refuse(), ...Object.fromEntries(numbers) };
  } catch {
    return refuse();
  }
}

/** Containers can be reached only from the lab's network, so this program runs again there. */
async function runInLab(): Promise<number> {
  process.env.LXD_LAB_DIR ??= "/var/tmp/lxd-soak";
  // On btrfs, LXD cannot delete an instance whose creation was cut short.
  process.env.LXD_LAB_STORAGE = "dir";
  await lab.up();
  const again = ["exec", process.execPath, fileURLToPath(import.meta.url), ...process.argv.slice(2)];
  const { status } = spawnSync(packageFile("test/labs/lxd-lab"), again, { stdio: "inherit" });
  if (status === 0) await lab.down();
  else console.log(`to remove the lab, run: LXD_LAB_DIR=${process.env.LXD_LAB_DIR} test/labs/lxd-lab down`);
  return status ?? 1;
}

const { cloud, minutes = 2, seed = randomInt(1e6), pause = 1 } = readOptions();
if (cloud === "lxd" && !process.env.LXD_LAB_NETNS) process.exit(await runInLab());

const [chance, diary] = [new Chance(seed), new Diary()];
const ground = await (cloud === "lxd" ? lxdGround(chance) : localGround(chance, controllerName));
console.log(`soaking ${cloud} for ${minutes} minutes with seed ${seed}; its diary is in ${diary.folder}`);
console.log(`GRIGRI_DATA=${ground.sandbox.data}`);

const soak = new Soak(ground, chance, diary);
const report = async (error: Error) =>
  diary.found(error.message, `${error.stack}\n${await ground.output().catch(String)}`);
await soak.run({ minutes, pauseMs: pause * 1000 }).catch(report);
await soak.tearDown().catch(report);

console.log(diary.summary());
if (diary.findings.length > 0) process.exitCode = 1;
else for (const folder of [diary.folder, ground.sandbox.folder]) rmSync(folder, { recursive: true });
