/** The status, once or followed. */
import { mapValues, own } from "../../../base/records.ts";
import type { ModelContents } from "../../../protocol/contents.ts";
import type { ApplicationStatus, MachineStatus, UnitStatus } from "../../../protocol/status.ts";
import { type Facade, method } from "../facade.ts";
import { flag, nothing, struct, texts } from "../params.ts";
import { detailedStatus, exposedEndpoints, time, wireBase } from "../shapes.ts";
import { backingDetails, storageDetails } from "./storage.ts";

function machineStatus(machine: MachineStatus, id: string): object {
  const { base, "juju-status": agent, "machine-status": instance, containers = {}, ...rest } = machine;
  return {
    ...{ "dns-name": "", constraints: "", hardware: "", ...rest },
    id,
    base: wireBase(`${base.name}@${base.channel}`),
    "agent-status": detailedStatus(agent),
    "instance-status": detailedStatus(instance),
    "modification-status": detailedStatus({ ...instance, current: "idle", message: "" }),
    containers: mapValues(containers, machineStatus),
    jobs: ["JobHostUnits"],
    "has-vote": false,
    "wants-vote": false,
  };
}

function unitStatus(unit: UnitStatus): object {
  return {
    "agent-status": detailedStatus(unit["juju-status"]),
    "workload-status": detailedStatus(unit["workload-status"]),
    machine: unit.machine ?? "",
    "opened-ports": unit["open-ports"] ?? [],
    "public-address": unit["public-address"] ?? "",
    charm: unit["upgrading-from"] ?? "",
    leader: unit.leader ?? false,
    subordinates: mapValues(unit.subordinates ?? {}, unitStatus),
  };
}

function applicationStatus(application: ApplicationStatus, url = application.charm): object {
  const { base, relations = {}, units = {} } = application;
  return {
    charm: url,
    "charm-channel": application["charm-channel"],
    "can-upgrade-to": "",
    base: wireBase(`${base.name}@${base.channel}`),
    exposed: application.exposed,
    "exposed-endpoints": exposedEndpoints(application),
    life: application.life ?? "",
    relations: mapValues(relations, (related) => related.map((each) => each["related-application"])),
    "subordinate-to": application["subordinate-to"] ?? [],
    units: mapValues(units, unitStatus),
    status: detailedStatus(application["application-status"]),
    "workload-version": application.version ?? "",
    "endpoint-bindings": application["endpoint-bindings"],
  };
}

function relationStatuses({ relations, applications }: ModelContents, shown: ReadonlySet<number>): object[] {
  return relations
    .filter(({ id }) => shown.has(id))
    .map(({ id, key, dying, ends }) => ({
      id,
      key,
      interface: ends[0]?.endpoint.interface,
      scope: ends.some(({ endpoint }) => endpoint.scope === "container") ? "container" : "global",
      endpoints: ends.map(({ application, endpoint: { name, role } }) => ({
        ...{ application, name, role },
        subordinate: own(applications, application)?.subordinate,
      })),
      status: detailedStatus({ current: dying ? "broken" : "joined" }),
    }));
}

export const client: Facade = {
  versions: [6, 7, 8],
  on: "model",
  methods: {
    FullStatus: method(struct({ patterns: texts, "include-storage": flag }), async (visit, params) => {
      const [{ status, relations }, contents] = await Promise.all([
        visit.call("status", { only: params.patterns }),
        visit.call("model-contents", {}),
      ]);
      const { name, type, cloud, region, version, sla } = status.model;
      const { storage = {} } = status;
      return {
        model: {
          ...{ name, type, region, version, sla, "cloud-tag": `cloud-${cloud}`, "available-version": "" },
          "model-status": detailedStatus(status.model["model-status"]),
        },
        machines: mapValues(status.machines, machineStatus),
        applications: mapValues(status.applications, (application, name) =>
          applicationStatus(application, own(contents.applications, name)?.charmUrl),
        ),
        relations: relationStatuses(contents, new Set(relations.map(({ id }) => id))),
        "remote-applications": {},
        offers: {},
        branches: {},
        "controller-timestamp": time(Date.now()),
        ...(params["include-storage"] && {
          storage: storageDetails(storage),
          filesystems: backingDetails(storage, "filesystem"),
          volumes: backingDetails(storage, "volume"),
        }),
      };
    }),

    WatchAll: method(nothing, async (visit, _, { watchers }) => {
      // The stream itself is refused only at the first Next.
      await visit.call("constraints", {});
      return { "watcher-id": watchers.start(visit) };
    }),
  },
};

export const allWatcher: Facade = {
  versions: [3],
  on: "model",
  methods: {
    Next: method(nothing, async (_visit, _, { watchers, id }) => ({ deltas: await watchers.next(id) })),
    Stop: method(nothing, async (_visit, _, { watchers, id }) => {
      watchers.stop(id);
      return {};
    }),
  },
};
