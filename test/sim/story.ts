/** For tests that script one story, with no random faults but with every rule of the checker. */

import { expect } from "vitest";
import type { CloudFacts } from "../../src/base/instances.ts";
import type { Call, CallParams } from "../../src/protocol/operations.ts";
import type { CallResults } from "../../src/protocol/results.ts";
import { charmSha256 } from "./charm.ts";
import type { SimInstance } from "./cloud.ts";
import { SimMachine } from "./machine.ts";
import { play } from "./scenarios.ts";
import type { Site } from "./site.ts";

export interface Story {
  readonly site: Site;
  /** Calls the controller on model `m`, and waits for nothing. */
  ask<C extends Call>(name: C, params?: Partial<CallParams<C>>): Promise<CallResults[C]>;
  /** Also waits for the model to settle. */
  run<C extends Call>(name: C, params?: Partial<CallParams<C>>): Promise<CallResults[C]>;
  deploy(application: string, params?: Partial<CallParams<"deploy">>): Promise<CallResults["deploy"]>;
}

export async function tell(
  script: (story: Story) => Promise<void>,
  config: Record<string, string> = {},
  traits: Partial<CloudFacts> = {},
): Promise<void> {
  const { failure } = await play(0, true, async ({ site, checker, user }) => {
    checker.condemned.add("*");
    checker.ending = true;
    site.cloud.cores = 100;
    site.cloud.freeMemory = 100_000;
    site.cloud.traits = traits;
    await site.bootstrap();
    await user.insist(() => site.call("add-model", { name: "m", config }));
    const ask: Story["ask"] = (name, params) => site.call(name, { model: "m", ...params } as never);
    const run: Story["run"] = async (name, params) => {
      const result = await ask(name, params);
      expect(await site.watch("wait", { model: "m" }, 600_000), `${name} to settle`).toMatchObject({
        state: "settled",
      });
      return result;
    };
    await script({
      site,
      ask,
      run,
      deploy: (application, params) => run("deploy", { application, charm: charmSha256, ...params }),
    });
  });
  expect(failure).toBeUndefined();
}

export async function addHost({ site, ask }: Story, destination: string, architecture = "amd64") {
  // In the simulator, a boot script is only its seed.
  const { script: seed } = await ask("add-host", { destination, base: "debian@12", architecture });
  const host = { name: destination, address: "10.0.9.9", state: "running" } as SimInstance;
  const machine = new SimMachine(host, seed, site);
  machine.boot();
  await site.scheduler.sleep(5000);
  return { machine, host };
}
