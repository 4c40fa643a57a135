import { cloudContract } from "../contract/cloud-contract.ts";
import { SimCloud } from "./cloud.ts";
import { Process, Scheduler } from "./scheduler.ts";

cloudContract("simulated", () => {
  const scheduler = new Scheduler(0);
  const sim = new SimCloud(scheduler);
  const { settleMs, ...calls } = sim.from(new Process(scheduler, "test"));
  // Virtual time moves only while a call is awaited, and one call at a time may drive it.
  let driving = Promise.resolve();
  const driven =
    (call) =>
    (...args) => {
      const result = driving.then(() => scheduler.run(call(...args)));
      driving = result.catch(() => {});
      return result;
    };
  const instance = ({ mark }) => sim.instances.get(mark.name);
  return {
    cloud: { settleMs, ...Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, driven(call)])) },
    base: "debian@12",
    wait: driven((ms) => scheduler.sleep(ms)),
    copy: async ({ mark }, name) => void sim.add({ name, mark, state: "stopped", seed: "", foreign: true }),
    crash: async (ref) => sim.setState(instance(ref), "down"),
    exists: async (name) => sim.instances.has(name),
  };
});
