/** The cloud, opened on a simulated MAAS that closes with the test. */
import { randomUUID } from "node:crypto";
import { expect, onTestFinished, vi } from "vitest";
import { MaasSimulator, type SimulatorOptions } from "../../../test/maas/simulator.ts";
import type { GrigriError } from "../../base/errors.ts";
import type { Instance, Mark } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import type { InstanceRef, InstanceSpec } from "../cloud.ts";
import { patience } from "./api.ts";
import { MaasCloud } from "./maas-cloud.ts";

export const wanted = { base: "ubuntu@24.04", constraints: {} };
export const script = `: ${"the-enrolment-token ".repeat(8)}\n`;

export interface Rig {
  readonly maas: MaasSimulator;
  readonly cloud: MaasCloud;
  readonly controller: string;
  readonly traced: string[];
  /** As a new process would. */
  open(settings?: Strings, key?: string, timeoutMs?: number): MaasCloud;
  spec(change?: Partial<InstanceSpec>): InstanceSpec;
  running(change?: Partial<InstanceSpec>): Promise<InstanceRef>;
  /** Waits for the one instance that is listed to look like this. */
  shows(expected: object): Promise<Instance>;
  sent(op: string): URLSearchParams[];
}

export async function startRig(options: SimulatorOptions = {}): Promise<Rig> {
  const maas = await MaasSimulator.start({ stepMs: 0, ...options });
  onTestFinished(() => maas.close());
  const [controller, model] = [randomUUID(), randomUUID()];
  const traced: string[] = [];
  const open: Rig["open"] = (settings = {}, key = maas.key(), timeoutMs = patience.timeoutMs) => {
    const credential = { "auth-type": "oauth1", "maas-oauth": key };
    const place = { name: "rack", type: "maas", settings: { endpoint: maas.url, ...settings }, credential };
    return new MaasCloud(place, (line) => traced.push(line), { ...patience, timeoutMs });
  };
  const cloud = open();
  let made = 0;
  const spec: Rig["spec"] = (change) => {
    const machine = `${made++}`;
    const mark: Mark = { version: 1, controller, model, machine, attempt: "a1", name: `grigri-${machine}-a1` };
    return { ...wanted, mark, seed: "{}", script, ...change };
  };
  return {
    ...{ maas, cloud, controller, traced, open, spec },
    async running(change) {
      const asked = spec(change);
      return { mark: asked.mark, id: (await cloud.create(asked)).id };
    },
    shows: (expected) =>
      vi.waitFor(async () => {
        const listed = await cloud.list(controller);
        expect(listed).toMatchObject([expected]);
        return listed[0] as Instance;
      }, 20_000),
    sent: (op) => maas.requests.filter((request) => request.op === op).map(({ form }) => form),
  };
}

/** All that a user would read of the error with which it rejects. */
export async function refusal(call: Promise<unknown>): Promise<string> {
  const said = ({ code, message, detail, hint }: GrigriError): string => [code, message, detail, hint].join(" | ");
  return call.then(() => "it did not reject", said);
}
