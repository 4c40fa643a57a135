/** What Nova and Neutron know of a failed server, besides its console. */
import { describeError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { scrub } from "../../base/scrub.ts";
import type { Api } from "./api.ts";
import { faultOf } from "./records.ts";
import { actionList, portRecord, type ServerRecord } from "./shapes.ts";

/** Field by field, because an administrator's copy of the record holds the user data. */
export async function readEvidence(api: Api, server: ServerRecord): Promise<Strings> {
  const { id, status, fault, "OS-EXT-AZ:availability_zone": zone } = server;
  const [events, ports] = await Promise.all(
    [readActions(api, id), readPorts(api, id)].map((each) => each.catch(describeError)),
  );
  const summary = `${id} is ${status}${zone ? ` in zone ${zone}` : ""}${fault ? `: ${faultOf(server)}` : ""}`;
  return { server: summary, "Nova's events": scrub(events ?? ""), ports: ports ?? "" };
}

async function readActions(api: Api, id: string): Promise<string> {
  const actions = await api.read("instanceActions", actionList, {
    doing: `read the events of server ${id}`,
    service: "nova",
    path: ["servers", id, "os-instance-actions"],
  });
  const lines = actions.map(({ start_time, action, request_id, message }) =>
    `${start_time} ${action} ${request_id} ${message}`.trim(),
  );
  return lines.sort().join("\n");
}

async function readPorts(api: Api, id: string): Promise<string> {
  const ports = await api.listOwn("ports", portRecord, { device_id: id });
  const lines = ports
    .filter(({ device_id }) => device_id === id)
    .map(({ id, status, network_id, fixed_ips }) => {
      const addresses = fixed_ips.map(({ ip_address }) => ip_address).join(" ");
      return `${id} is ${status} on network ${network_id}, with ${addresses || "no address"}`;
    });
  return lines.join("\n");
}
