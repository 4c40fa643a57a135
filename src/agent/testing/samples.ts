/** What the agent's tests start from. */
import type { StorageContext } from "../../base/volumes.ts";
import type { AgentSeed, HookRun } from "../../protocol/agent.ts";

export const sampleSeed: AgentSeed = {
  version: 1,
  controller: "controller-uuid",
  model: "model-uuid",
  machine: "3",
  attempt: "attempt-1",
  token: "enrolment-token",
  base: "ubuntu@24.04",
  caCert: "",
  addresses: ["unix:controller/api.sock"],
};

export function sampleRun(rest: Partial<HookRun> = {}): HookRun {
  return {
    id: 1,
    unit: "web/0",
    hook: { kind: "start" },
    charm: "0".repeat(64),
    modelName: "shop",
    zone: "",
    apiAddresses: ["127.0.0.1:17070"],
    environment: {},
    config: { port: 80, title: "yes", debug: false, unset: null },
    leaderSettings: { token: "abc" },
    relations: [
      { id: 3, endpoint: "db", peer: false, remoteApplication: "store", units: ["store/1", "store/0"], broken: false },
      { id: 4, endpoint: "db", peer: false, remoteApplication: "old", units: [], broken: true },
    ],
    bindings: ["db", "site", "admin"],
    interfaces: [{ name: "eth0", mac: "02:00:00:00:00:01", address: "10.0.0.5", cidr: "10.0.0.0/24" }],
    ports: [],
    takenPorts: [{ protocol: "tcp", from: 5000, to: 5010, endpoints: [], unit: "store/0" }],
    ...rest,
  };
}

export function sampleStorage(rest: Partial<StorageContext> = {}): StorageContext {
  const source = { provider: "rootfs" } as const;
  return {
    id: "data/0",
    kind: "filesystem",
    size: 32,
    location: "/srv/data",
    readOnly: false,
    used: false,
    source,
    ...rest,
  };
}
