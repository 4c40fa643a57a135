/** What goes wrong. */
import type { Checker } from "./checker.ts";
import type { SimInstance } from "./cloud.ts";
import type { SimFirewall, SimGroup } from "./firewall.ts";
import type { Site } from "./site.ts";
import type { SimVolume } from "./volumes.ts";

type Faults = Record<string, () => void>;

/** Starts faults of every kind, at rates of this seed's own, and returns what stops them. */
export function storm({ site, checker }: { site: Site; checker: Checker }): () => void {
  const { scheduler, cloud, disk } = site;
  const { chance } = scheduler;
  cloud.hostility = chance.pick([0, 0.05, 0.15, 0.3]) ?? 0;
  site.containers.hostility = cloud.hostility;
  disk.flakiness = chance.pick([0, 0, 0.003]) ?? 0;
  site.hookFailures = chance.pick([0, 0.02, 0.1]) ?? 0;
  const gapMs = chance.pick([3000, 10_000, 40_000]) ?? 0;

  const victim = (): SimInstance | undefined => chance.pick(checker.ours().filter(({ mark }) => !mark?.role));
  const to = (change: (instance: SimInstance) => void) => (): void => {
    const instance = victim();
    if (instance) change(instance);
  };
  const forAWhile = (set: (broken: boolean) => void): void => {
    set(true);
    scheduler.after(chance.between(1000, 30_000), () => set(false));
  };
  const crashSoon = (): void => {
    scheduler.crashAt = scheduler.boundaries + chance.between(1, 20);
  };
  const toVolume = (change: (volume: SimVolume) => void) => (): void => {
    const volume = chance.pick(checker.ourVolumes());
    if (volume?.state === "ready" && chance.happens(0.3)) change(volume);
  };
  const faults: Faults = {
    ...(cloud.firewall && vandalism(site, cloud.firewall, forAWhile)),
    ...site.members?.faults(),
    "a user deletes a volume": toVolume(({ id }) => cloud.volumes.volumes.delete(id)),
    "a user detaches a volume": toVolume((volume) => Object.assign(volume, { attachedTo: null })),
    "a user copies a volume": toVolume(({ name, mark }) =>
      Object.assign(cloud.volumes.add(`${name}-copy`, mark), { holdsData: true }),
    ),
    "someone crashes": crashSoon,
    "someone else crashes": crashSoon,
    "the controller is killed": () => site.running?.process.crash(),
    "the client is killed": () => site.client?.crash(),
    "an agent is killed": to(({ name }) => site.machines.get(name)?.agent?.crash()),
    "the power is cut": () => {
      for (const instance of checker.ours().filter(({ state }) => state === "running")) {
        cloud.setState(instance, "down");
        // Some clouds restart what was running, and the controller always starts with its host.
        if (instance.mark?.role || chance.happens(0.5)) cloud.setState(instance, "running");
      }
    },
    "a user stops an instance": to((instance) => instance.state === "running" && cloud.setState(instance, "stopped")),
    "a user deletes an instance": to(
      (instance) => chance.happens(0.5) && cloud.setState(instance, cloud.firewall ? "parts" : "gone"),
    ),
    "a user copies an instance": to(({ name, mark }) => {
      checker.guard(cloud.add({ name: `${name}-${chance.hex(3)}`, mark, state: "stopped", seed: "", foreign: true }));
    }),
    "a host goes offline": to((instance) => forAWhile((offline) => Object.assign(instance, { offline }))),
    "the cloud's API goes down": () => forAWhile((down) => Object.assign(cloud, { reachable: !down })),
    "the image is broken": () =>
      chance.happens(0.5) && forAWhile((imageBroken) => Object.assign(cloud, { imageBroken })),
    "memory runs short": () => forAWhile((short) => Object.assign(cloud, { freeMemory: short ? 100 : 8192 })),
  };
  let cancel = (): void => {};
  const strike = (): void => {
    cancel = scheduler.after(chance.between(1, gapMs), () => {
      const name = chance.pick(Object.keys(faults)) ?? "";
      scheduler.note(`fault: ${name}`);
      faults[name]?.();
      strike();
    });
  };
  strike();
  return () => {
    scheduler.note("faults stop");
    cancel();
    site.members?.calm();
    site.containers.hostility = 0;
    [cloud.hostility, disk.flakiness, site.hookFailures, scheduler.crashAt] = [0, 0, 0, undefined];
    for (const machine of site.machines.values()) machine.unstick();
  };
}

function vandalism(
  { scheduler }: Site,
  firewall: SimFirewall,
  forAWhile: (set: (broken: boolean) => void) => void,
): Faults {
  const { chance } = scheduler;
  const to = (change: (group: SimGroup) => void) => (): void => {
    const group = chance.pick([...firewall.groups.values()]);
    if (group) change(group);
  };
  const theirs = {
    direction: "ingress",
    family: 4,
    protocol: "udp",
    ports: { from: 53, to: 53 },
    remote: "anywhere",
  } as const;
  return {
    "every rule is wiped": () => firewall.wipe(() => true),
    "some rules are deleted": () => firewall.wipe(() => chance.happens(0.2)),
    "a group is deleted": to((group) => firewall.destroy(group)),
    "a group is taken off ports": to((group) =>
      firewall.takeOff(
        group,
        [...firewall.ports.values()].filter(() => chance.happens(0.5)),
      ),
    ),
    "a stranger adds a rule": to((group) => chance.happens(0.5) && firewall.addRule(group, theirs, false)),
    "the quota is full": () => forAWhile((full) => Object.assign(firewall, { overQuota: full })),
  };
}
