/** The real agent and hook tools, on a machine that has no disk and whose hooks are a function. */
import { type Agent, startAgent } from "../../src/agent/agent.ts";
import type { AgentPorts, HookHost, Identity, RunRecord } from "../../src/agent/ports.ts";
import { systemClock, systemRandom } from "../../src/host/system.ts";
import type { AgentSeed, HookRun } from "../../src/protocol/agent.ts";

export interface Surroundings extends Pick<AgentPorts, "connect"> {
  ran(run: HookRun): void;
}

const clock = systemClock();
const noFiles = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };
const nothing = async (): Promise<void> => {};
const unused = (): never => {
  throw new Error("a simulated machine cannot do that");
};

/** Passes its setting to every relation, and reads what each remote unit has passed. */
async function runCharm({ hook, relations, config }: HookRun, host: HookHost): Promise<void> {
  const tool = async (name: string, ...args: string[]): Promise<void> => {
    const { code, stderr } = await host.tool(name, args, noFiles);
    if (code !== 0) throw new Error(`${name}: ${stderr}`);
  };
  if (hook.kind === "start") await tool("status-set", "active");
  if (hook.kind === "config-changed") await tool("juju-log", `the value is ${config.value}`);
  if (hook.kind === "config-changed" || hook.kind === "relation-created")
    for (const { id } of relations) await tool("relation-set", "-r", String(id), `value=${config.value}`);
  if (hook.kind === "relation-changed" && hook.remoteUnit)
    await tool("relation-get", "--format=json", "-", hook.remoteUnit);
}

export function bootMachine(seed: AgentSeed, name: string, address: string, around: Surroundings): Agent {
  let identity: Identity | undefined;
  let record: RunRecord | undefined;
  const interfaces = [{ name: "eth0", mac: "00:16:3e:00:00:01", address, cidr: "10.0.0.0/8" }];
  return startAgent(seed, {
    clock,
    random: systemRandom,
    connect: around.connect,
    facts: () => ({ boot: name, hostname: name, cores: 4, memory: 8192, interfaces }),
    errand: unused,
    reboot: unused,
    saved: {
      readIdentity: () => identity,
      writeIdentity(next) {
        identity = next;
      },
      readRun: () => record,
      writeRun(next) {
        record = next;
      },
      readTasks: () => [],
      writeTask: unused,
      dropTask: unused,
    },
    runner: {
      ...{ prepare: nothing, keepOnly: nothing, kill: nothing, flush: nothing, fetchResource: unused, runTask: unused },
      run(run, host) {
        host.started(String(run.id));
        around.ran(run);
        return runCharm(run, host);
      },
    },
    storage: { prepare: unused, release: nothing, discard: nothing, keepOnly: nothing },
    log() {},
  });
}
