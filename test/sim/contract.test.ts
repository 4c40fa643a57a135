import { cloudContract } from "../contract/cloud-contract.ts";
import { firewallContract } from "../contract/firewall-contract.ts";
import { volumeContract } from "../contract/volume-contract.ts";
import { SimCloud } from "./cloud.ts";
import { Process, Scheduler } from "./scheduler.ts";

function simulated() {
  const scheduler = new Scheduler(0);
  const sim = new SimCloud(scheduler, true);
  // Virtual time moves only while a call is awaited, and one call at a time may drive it.
  let driving = Promise.resolve();
  const driven = (part) => {
    if (typeof part === "number") return part;
    if (typeof part === "object")
      return Object.fromEntries(Object.entries(part).map(([name, each]) => [name, driven(each)]));
    return (...args) => {
      const result = driving.then(() => scheduler.run(part(...args)));
      driving = result.catch(() => {});
      return result;
    };
  };
  const cloud = driven(sim.from(new Process(scheduler, "test")));
  return { sim, subject: { cloud, base: "debian@12", wait: driven((ms) => scheduler.sleep(ms)) } };
}

cloudContract("simulated", () => {
  const { sim, subject } = simulated();
  return {
    ...subject,
    copy: async ({ mark }, name) => void sim.add({ name, mark, state: "stopped", seed: "", foreign: true }),
    crash: async ({ mark }) => sim.setState(sim.instances.get(mark.name), "down"),
    exists: async (name) => sim.instances.has(name),
  };
});

firewallContract("simulated", () => {
  const { sim, subject } = simulated();
  const { firewall } = sim;
  const user = {
    addGroup: async (name) => firewall.addGroup(name, null).id,
    addRule: async (group, rule) => firewall.addRule(firewall.groups.get(group), rule, false),
    removeRule: async (id) => firewall.wipe((rule) => rule.id === id),
    removeGroup: async (id) => firewall.destroy(firewall.groups.get(id)),
    async setPortGroups(id, groups) {
      const port = [...firewall.ports.values()].find((each) => each.id === id);
      port.groups.clear();
      for (const group of groups) port.groups.set(group, 0);
    },
  };
  return { ...subject, user };
});

volumeContract("simulated", () => {
  const { sim, subject } = simulated();
  const user = {
    addVolume: async (name) => sim.volumes.add(name, null).id,
    exists: async (name) => [...sim.volumes.volumes.values()].some((volume) => volume.name === name),
    copy: async ({ mark }, name) => void sim.volumes.add(name, mark),
  };
  return { ...subject, user };
});
