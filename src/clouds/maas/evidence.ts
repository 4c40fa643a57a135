/** What MAAS knows of a node's deployment. A release puts the installation log out of reach, so this comes first. */
import { describeError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { Api } from "./api.ts";
import { afterDeployment } from "./diagnosis.ts";
import { formatEvent, readHistory } from "./events.ts";
import { isRejection } from "./faults.ts";
import { attachments, spaceName } from "./hardware.ts";
import type { Holding } from "./holdings.ts";
import { troubleOf } from "./instances.ts";
import { type EventRecord, type MachineRecord, status } from "./shapes.ts";

const mostLogBytes = 64 * 1024;
const bootLogLines = 40;

function plain(api: Api, text: string): string {
  return api.scrub(text).replaceAll(/[^\P{Cc}\n\t]/gu, "");
}

async function installationLog(api: Api, machine: MachineRecord): Promise<string> {
  const { system_id: id, hostname } = machine;
  // Until it is deployed again, a node still has the log of its last holder's installation.
  if (machine.status === status.allocated) return "";
  const log = await api
    .text({
      doing: `read the installation log of ${hostname}`,
      path: ["nodes", id, "results", "current-installation"],
      op: "download",
      fields: { filters: "/tmp/install.log" },
    })
    .catch((error) => (isRejection(error, 400, 404) ? "" : describeError(error)));
  return plain(api, log).slice(-mostLogBytes).trimEnd();
}

function summary(machine: MachineRecord): string {
  const links = attachments(machine).map(({ via, subnet, mode, address }) => {
    const dns = subnet.dns_servers.join(" ") || "MAAS's own";
    const rest = `gateway ${subnet.gateway_ip ?? "none"}, DNS ${dns}, MAAS's DHCP ${subnet.vlan.dhcp_on ? "on" : "off"}`;
    return `${via.name}: ${address ?? mode} on ${subnet.cidr} in space ${spaceName(subnet.space)}, ${rest}`;
  });
  return [
    `${machine.fqdn} (${machine.system_id}): ${machine.status_name}`,
    `${machine.architecture}, ${machine.cpu_count} cores, ${machine.memory} MiB, zone ${machine.zone.name}`,
    `power: ${machine.power_type || "no type"}, ${machine.power_state}`,
    ...links,
  ].join("\n");
}

function conclusions(holding: Holding, events: readonly EventRecord[]): string[] {
  if (holding.machine.status === status.deployed && !holding.isLeaving) return afterDeployment(holding.machine, events);
  // Whoever asks has stopped waiting, so the stage that it has reached counts as a stall.
  const { fault, advice } = troubleOf(holding, events, Number.POSITIVE_INFINITY);
  return [fault, advice?.replace(/^\S+ has been silent for over \w+, and /, "")].filter((line) => line !== undefined);
}

export async function readEvidence(api: Api, holding: Holding): Promise<Strings> {
  const { machine } = holding;
  const [history, log] = await Promise.all([
    readHistory(api, machine).catch(describeError),
    installationLog(api, machine),
  ]);
  const events = typeof history === "string" ? [] : history.events;
  const lines = events.map((event) => `${event.created} ${event.level} ${formatEvent(event)}`);
  return {
    node: plain(api, summary(machine)),
    events: typeof history === "string" ? history : plain(api, lines.join("\n")),
    "installation log": log || "(empty: no installer has reported to MAAS)",
    diagnosis: plain(api, conclusions(holding, events).join("\n")),
  };
}

/** MAAS has no console. Once a node is deployed, its installation log explains nothing, so advice ends the text. */
export async function readBootLog(api: Api, holding: Holding): Promise<string> {
  const { machine } = holding;
  const log = (await installationLog(api, machine)).split("\n").slice(-bootLogLines);
  if (machine.status !== status.deployed) return log.join("\n");
  const { events } = await readHistory(api, machine);
  return [...log, ...afterDeployment(machine, events)].join("\n");
}
