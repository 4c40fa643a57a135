/** The simulated charm and its subordinate. They use the real hook tools, and remember what they are told. */

import type { HookHost } from "../../src/agent/ports.ts";
import type { ActionSpec, CharmDefinition, Endpoint } from "../../src/charm/definition.ts";
import type { HookRun } from "../../src/protocol/agent.ts";
import type { UnitMemory } from "./memory.ts";

const endpoint = (name: string, role: Endpoint["role"], kind: string): Endpoint => ({
  name,
  role,
  interface: kind,
  scope: "global",
  limit: null,
  optional: false,
});

const action = (parallel: boolean): ActionSpec => ({
  description: "",
  parallel,
  executionGroup: "",
  schema: { type: "object" },
});

export const subordinateSha256 = "5".repeat(64);
export const charmSha256 = "c".repeat(64);

export const charm: CharmDefinition = {
  name: "sim",
  summary: "",
  description: "",
  subordinate: false,
  kubernetes: false,
  endpoints: [
    endpoint("out", "provider", "pipe"),
    endpoint("in", "requirer", "pipe"),
    endpoint("ring", "peer", "ring"),
    endpoint("juju-info", "provider", "juju-info"),
  ],
  extraBindings: [],
  options: { value: { type: "int", default: 0, description: "" } },
  bases: [],
  storage: [
    {
      name: "data",
      kind: "filesystem",
      minimum: 0,
      maximum: null,
      minimumSize: 0,
      location: "",
      readOnly: false,
      shared: false,
    },
  ],
  resources: [],
  actions: { poke: action(false), peek: action(true) },
  unmetAssumptions: [],
  lxdProfile: null,
  revision: 0,
};

export const subordinate: CharmDefinition = {
  ...charm,
  name: "sub",
  subordinate: true,
  endpoints: [...charm.endpoints, { ...endpoint("host", "requirer", "juju-info"), scope: "container" }],
};

type Tool = (name: string, ...args: string[]) => Promise<ReturnType<typeof JSON.parse>>;

const noFiles = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };

/** Passes its configured value to every relation, and notes each run in its state, so that lost and doubled writes show. A lively one also uses secrets, and reboots. */
export async function runCharm(run: HookRun, host: HookHost, memory: UnitMemory, isLively: boolean): Promise<void> {
  const tool: Tool = async (name, ...args) => {
    const { code, stdout, stderr } = await host.tool(name, [...args, "--format=json"], noFiles);
    if (code !== 0) throw new Error(`${name}: ${stderr}`);
    return stdout ? JSON.parse(stdout) : null;
  };
  const { hook } = run;
  if (hook.kind === "config-changed") {
    memory.value = await tool("config-get", "value");
    // Each unit of a machine needs a port of its own.
    const port = 1000 + ((run.id * 7) % 60_000);
    for (const old of run.ports) await tool("close-port", String(old.from));
    await tool("open-port", String(port));
  }
  if (hook.kind === "start") await tool("status-set", "active");
  if (hook.kind === "leader-elected" || hook.kind === "leader-settings-changed")
    memory.leads = hook.kind === "leader-elected";
  if (hook.kind === "relation-changed") {
    const source = hook.remoteUnit ? [hook.remoteUnit] : ["--app", hook.remoteApplication];
    memory.relations
      .get(hook.relation)
      ?.set(hook.remoteUnit ?? hook.remoteApplication, await tool("relation-get", "value", ...source));
  }
  if (["config-changed", "relation-created", "leader-elected"].includes(hook.kind)) {
    const [value, leader] = [await tool("config-get", "value"), await tool("is-leader")];
    for (const { id } of run.relations) {
      await tool("relation-set", "-r", String(id), `value=${value}`);
      if (leader) await tool("relation-set", "-r", String(id), "--app", `value=${value}`);
    }
    await tool("state-set", `runs=${(await tool("state-get", "runs")) ?? ""} ${run.id}`);
  }
  if (!isLively) return;
  await shareSecret(run, tool, memory);
  await readSecrets(run, tool, memory);
  const reason = hook.kind === "install" ? "--now" : hook.kind === "upgrade-charm" ? run.charm : "";
  if (reason && run.id % 4 === 0 && !memory.reboots.has(reason)) {
    memory.reboots.add(reason);
    if (reason === "--now") memory.undoInstall();
    await tool("juju-reboot", ...(reason === "--now" ? [reason] : []));
  }
}

/** The leader keeps the configured value in a secret too, whose first revision soon expires. */
async function shareSecret({ hook, id: runId, relations }: HookRun, tool: Tool, memory: UnitMemory): Promise<void> {
  const isOwners = "secret" in hook && hook.kind !== "secret-changed";
  if (!isOwners && !["config-changed", "relation-created", "leader-elected"].includes(hook.kind)) return;
  if (!memory.leads || !(await tool("is-leader"))) return;
  const content = [`value=${await tool("config-get", "value")}`, `run=${runId}`];
  const [known] = await tool("secret-ids");
  const uri = known ?? (await tool("secret-add", "--rotate=hourly", "--expire=20s", ...content));
  if (known && hook.kind !== "secret-remove" && hook.kind !== "relation-created")
    await tool("secret-set", uri, ...content);
  if ("revision" in hook && hook.kind === "secret-remove")
    await tool("secret-remove", uri, `--revision=${hook.revision}`);
  for (const { id } of relations.filter(({ endpoint }) => endpoint === "out")) {
    await tool("secret-grant", uri, "-r", String(id));
    await tool("relation-set", "-r", String(id), "--app", `secret=${String(uri).slice(-20)}`);
  }
}

async function readSecrets({ hook }: HookRun, tool: Tool, memory: UnitMemory): Promise<void> {
  const isOffered = hook.kind === "relation-changed" && hook.endpoint === "in" && !hook.remoteUnit;
  const offered = isOffered && (await tool("relation-get", "secret", "--app", hook.remoteApplication));
  const uri = hook.kind === "secret-changed" ? hook.secret : offered && `secret:${offered}`;
  if (!uri) return;
  // The controller counts it as a reader even if the answer is lost.
  memory.secrets.set(uri, "unread");
  // Its owner may have gone, or left the relation.
  memory.secrets.set(uri, await tool("secret-get", uri, "value", "--refresh").catch(() => "refused"));
}
