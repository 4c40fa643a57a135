/** The simulated charm. It uses the real hook tools, remembers what it is told, and checks the order of its hooks. */

import type { HookHost } from "../../src/agent/ports.ts";
import type { StorageHook } from "../../src/base/hooks.ts";
import type { CharmDefinition, Endpoint } from "../../src/charm/definition.ts";
import type { HookRun } from "../../src/protocol/agent.ts";

const endpoint = (name: string, role: Endpoint["role"], kind: string): Endpoint => ({
  name,
  role,
  interface: kind,
  scope: "global",
  limit: null,
  optional: false,
});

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
  actions: {},
  unmetAssumptions: [],
  lxdProfile: null,
  revision: 0,
};

/** What one unit keeps on its machine's disk. */
export class UnitMemory {
  value: unknown;
  leads = false;
  /** By relation, the value last read from each remote unit and from the remote application. */
  readonly relations = new Map<number, Map<string, unknown>>();
  readonly storage = new Set<string>();
  readonly #ran = new Set<string>();
  readonly #broken = new Set<number>();
  #previous = "";
  #owed = new Map<number, string>();

  /** Why this hook may not come next, if it may not. A hook may always be repeated: it can have been cut short. */
  admit({ hook }: HookRun): string | undefined {
    const repeated = JSON.stringify(hook) === this.#previous;
    this.#previous = JSON.stringify(hook);
    if (repeated) return undefined;
    const ran = (kind: string): boolean => this.#ran.has(kind);
    if ("storage" in hook) return this.#admitStorage(hook);
    const rules: [boolean, string][] = [
      [ran("install") === (hook.kind === "install"), "install comes first, and once"],
      [hook.kind === "stop" && this.storage.size > 0, "storage-detaching precedes stop"],
      [ran("remove"), "nothing follows remove"],
      [ran("stop") && hook.kind !== "remove", "only remove follows stop"],
      [hook.kind === "start" && !ran("config-changed"), "config-changed precedes start"],
      [hook.kind === "stop" && !ran("start"), "start precedes stop"],
      [
        hook.kind === "stop" &&
          [...this.relations.values()].some((seen) => [...seen.keys()].some((name) => name.includes("/"))),
        "every departed precedes stop",
      ],
      ...("relation" in hook ? this.#admitInRelation(hook) : []),
    ];
    this.#ran.add(hook.kind);
    return rules.find(([broken]) => broken)?.[1];
  }

  #admitStorage({ kind, storage }: StorageHook): string | undefined {
    const had = this.storage.delete(storage);
    if (kind === "storage-attached") this.storage.add(storage);
    if (this.#ran.has("stop")) return "only remove follows stop";
    return had === (kind === "storage-attached") ? "attached and detaching take turns" : undefined;
  }

  #admitInRelation({
    kind,
    relation,
    endpoint,
    remoteUnit,
  }: Extract<HookRun["hook"], { relation: number }>): [boolean, string][] {
    const seen = this.relations.get(relation);
    const known = remoteUnit !== undefined && seen?.has(remoteUnit) === true;
    const owed = this.#owed.get(relation);
    const rules: [boolean, string][] = [
      [this.#broken.has(relation), "nothing follows broken"],
      [
        kind !== "relation-broken" && (seen === undefined) !== (kind === "relation-created"),
        "created comes first, and once",
      ],
      [kind === "relation-joined" && (known || !this.#ran.has("start")), "a unit joins once, after start"],
      [remoteUnit !== undefined && kind !== "relation-joined" && !known, "joined precedes changed and departed"],
      [owed !== undefined && (kind !== "relation-changed" || remoteUnit !== owed), "changed follows joined"],
      [kind === "relation-broken" && endpoint === "ring", "a peer relation never breaks"],
      [
        kind === "relation-broken" && [...(seen?.keys() ?? [])].some((name) => name.includes("/")),
        "every departed precedes broken",
      ],
    ];
    this.#owed.delete(relation);
    if (kind === "relation-created") this.relations.set(relation, new Map());
    if (kind === "relation-joined" && remoteUnit) {
      seen?.set(remoteUnit, undefined);
      this.#owed.set(relation, remoteUnit);
    }
    if (kind === "relation-departed" && remoteUnit) seen?.delete(remoteUnit);
    if (kind === "relation-broken") {
      this.relations.delete(relation);
      this.#broken.add(relation);
    }
    return rules;
  }
}

const noFiles = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };

/** Passes its configured value to every relation, and notes each run in its state, so that lost and doubled writes show. */
export async function runCharm(run: HookRun, host: HookHost, memory: UnitMemory): Promise<void> {
  const tool = async (name: string, ...args: string[]) => {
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
}
