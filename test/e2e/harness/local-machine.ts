/** Reaches into a machine of the local cloud through its agent's process, whichever isolation it has. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { AgentSeed } from "../../../src/protocol/agent.ts";
import type { HostProcess } from "./census.ts";
import type { Model } from "./model.ts";
import { kill } from "./sandbox.ts";
import { until } from "./until.ts";

/** Where the recorder charm keeps its journal and looks for flags. */
const shared = "var/lib/recorder";

function rootOf({ pid, argv }: HostProcess): string {
  return argv[2] === "--root" ? `${argv[3]}` : `/proc/${pid}/root`;
}

export async function localMachine(model: Model, id: string): Promise<LocalMachine> {
  const shown = await model.sandbox.json<Record<string, { "model-uuid": string }>>("show-model", model.name);
  return new LocalMachine(model, `${Object.values(shown)[0]?.["model-uuid"]}`, id);
}

export class LocalMachine {
  readonly #model: Model;
  readonly #modelUuid: string;
  readonly #id: string;
  #taken = 0;

  constructor(model: Model, modelUuid: string, id: string) {
    this.#model = model;
    this.#modelUuid = modelUuid;
    this.#id = id;
  }

  /** Waits for one, if the machine is still starting. */
  agent(): Promise<HostProcess> {
    return until(`the agent of machine ${this.#id}`, () => {
      const agents = this.#model.sandbox.census.processes().filter(({ argv }) => argv[1]?.endsWith("/agent.mjs"));
      // Between its fork and its exec, a hook looks like the agent.
      return agents.find((agent) => !agents.some(({ pid }) => pid === agent.parent) && this.#runs(agent));
    });
  }

  async killAgent(): Promise<void> {
    await kill([await this.agent()]);
  }

  /** The host's name for a path inside the machine, good for as long as this agent lives. */
  async path(inside: string): Promise<string> {
    return `${rootOf(await this.agent())}/${inside}`;
  }

  async raise(flag: string): Promise<void> {
    writeFileSync(await this.path(`${shared}/${flag}.flag`), "");
  }

  /** Each line is a unit's name, then a hook or a note. */
  async journal(): Promise<string[]> {
    const path = await this.path(`${shared}/journal`);
    return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  }

  /** The lines added since the last call, by unit. */
  async news(): Promise<Record<string, string[]>> {
    const lines = (await this.journal()).slice(this.#taken);
    this.#taken += lines.length;
    const byUnit: Record<string, string[]> = {};
    for (const [unit = "", ...words] of lines.map((line) => line.split(" "))) {
      byUnit[unit] = [...(byUnit[unit] ?? []), words.join(" ")];
    }
    return byUnit;
  }

  async reaches(line: string, times = 1): Promise<void> {
    await until(`"${line}"`, async () => (await this.journal()).filter((each) => each === line).length >= times);
  }

  #runs(agent: HostProcess): boolean {
    const seed: AgentSeed = JSON.parse(readFileSync(`${rootOf(agent)}/var/lib/juju/seed.json`, "utf8"));
    return seed.model === this.#modelUuid && seed.machine === this.#id;
  }
}
