/** What charms that write in a loop cost another model. */
import { Model } from "../test/e2e/harness/model.ts";
import type { Sandbox } from "../test/e2e/harness/sandbox.ts";
import { until } from "../test/e2e/harness/until.ts";
import { inModel, onLocalCloud } from "./local.ts";
import { type Group, median, type Reading, timed } from "./row.ts";

const rounds = 9;
/** Large writes spend the allowance first, which on a busy host would take minutes. */
const statusLoop = `
  [ "$JUJU_HOOK_NAME" = start ] || exit 0
  wide=$(printf %0120000d 0)
  for n in $(seq 45); do leader-set n=$n a=$wide b=$wide c=$wide d=$wide e=$wide f=$wide g=$wide; done
  leader-set a= b= c= d= e= f= g=
  while status-set active $((n += 1)); do :; done`;
const pingPong =
  'case $JUJU_HOOK_NAME in peer-relation-joined | peer-relation-changed) relation-set n="$(date +%s%N)"; esac';

async function besideLoops(quiet: Model): Promise<Reading> {
  const { sandbox } = quiet;
  let value = 0;
  const measure = async (): Promise<number> => {
    const samples: number[] = [];
    while (samples.length < rounds) samples.push(await timed(() => quiet.settle("config", "a", `value=${++value}`)));
    return median(samples);
  };
  await quiet.deployRecorder("a");
  await quiet.wait();
  const before = await measure();

  await sandbox.run("add-model", "noisy");
  const noisy = new Model(sandbox, "noisy");
  await noisy.deployRecorder("status", statusLoop);
  await noisy.deployRecorder("peers", pingPong, "-n2");
  await until("both to be throttled", async () => {
    const { stdout } = await sandbox.attempt(["doctor"]);
    return stdout.includes("unit status/") && stdout.includes("unit peers/");
  });
  const ours = await measure();
  await sandbox.run("destroy-model", "noisy", "--no-prompt", "--force");
  return { ours, other: (before + (await measure())) / 2 };
}

export const abuse: Group<Sandbox> = {
  ...onLocalCloud,
  name: "abuse",
  rows: [
    {
      name: "beside-loops",
      title: "`config` and `wait`, while another model's charms loop on status and on relation data",
      unit: "ms",
      against: "alone",
      aim: { ratio: 1.25 },
      measure: (sandbox) => inModel(sandbox, besideLoops),
    },
  ],
};
