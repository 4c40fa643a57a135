import { packageFile } from "../../../src/host/installation.ts";
import type { StatusDocument, UnitStatus } from "../../../src/protocol/status.ts";
import type { Result, Sandbox } from "./sandbox.ts";

export const exampleBundle = packageFile("examples/bundle.yaml");
export const recorderCharm = packageFile("test/e2e/charms/recorder");

/** The commands that take `--model`. */
export class Model {
  readonly sandbox: Sandbox;
  readonly name: string;

  constructor(sandbox: Sandbox, name: string) {
    this.sandbox = sandbox;
    this.name = name;
  }

  run(command: string, ...args: string[]): Promise<Result> {
    return this.sandbox.run(command, "--model", this.name, ...args);
  }

  attempt(command: string, ...args: string[]): Promise<Result> {
    return this.sandbox.attempt([command, "--model", this.name, ...args]);
  }

  async wait(...flags: string[]): Promise<void> {
    await this.run("wait", "--timeout", "100s", ...flags);
    // A machine's cgroup can be found only while it has processes.
    this.sandbox.census.processes();
  }

  /** Runs a command, and waits until the model has settled. */
  async settle(command: string, ...args: string[]): Promise<void> {
    await this.run(command, ...args);
    await this.wait();
  }

  deployRecorder(application: string, script = "", ...flags: string[]): Promise<Result> {
    return this.run("deploy", recorderCharm, application, "--allow-unisolated", `--config=script=${script}`, ...flags);
  }

  status(): Promise<StatusDocument> {
    return this.sandbox.json("status", "--model", this.name);
  }

  async units(): Promise<Record<string, UnitStatus>> {
    return Object.assign({}, ...Object.values((await this.status()).applications).map(({ units }) => units));
  }

  async unit(name: string): Promise<UnitStatus> {
    const unit = (await this.units())[name];
    if (!unit) throw new Error(`there is no unit ${name}`);
    return unit;
  }

  async leaders(): Promise<string[]> {
    return Object.entries(await this.units()).flatMap(([name, { leader }]) => (leader ? [name] : []));
  }

  /** Where the unit's one exposed port answers. */
  async url(unit: string): Promise<string> {
    const [address] = Object.values((await this.unit(unit))["published-ports"] ?? {});
    if (!address) throw new Error(`${unit} has no published port`);
    return `http://${address}`;
  }
}
