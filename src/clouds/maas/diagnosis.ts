/** Reads a node's state and events for where its deployment stopped, and what that suggests. Pure. */
import { formatDuration } from "../../base/duration.ts";
import { formatEvent, isNotable } from "./events.ts";
import { advice, type Meaning, missingDriver, regionUrlAdvice } from "./faults.ts";
import { addressesOf, attachments, bootNetwork } from "./hardware.ts";
import { type EventRecord, type MachineRecord, status } from "./shapes.ts";

interface Stage {
  readonly shownBy: RegExp;
  /** A healthy server can be silent for this long. Firmware alone may take minutes. */
  readonly quietMs: number;
  stuck(machine: MachineRecord): Meaning;
}

const minutes = 60_000;
const installerAdvice =
  "read the end of its installation log; check its disks and any RAID, and that it reaches the apt mirror or MAAS's proxy; or use another machine";

const neverOn: Meaning = { cause: "MAAS could not switch it on", advice: advice.power };

const beforeBoot: Stage = {
  shownBy: /^/,
  quietMs: 5 * minutes,
  stuck(machine) {
    if (machine.power_type === "manual") {
      const next = `switch ${machine.hostname} on by hand, or give it power settings in MAAS`;
      return { cause: "its power type is manual, so MAAS waits for a person", advice: next };
    }
    // Since 3.6 a BMC's own words reach no event, so this is all that tells its fault from the network's.
    if (machine.power_state === "off" || machine.power_state === "error") return neverOn;
    const rival = machine.boot_interface?.vlan?.external_dhcp;
    return {
      cause: "it never asked MAAS for a PXE boot",
      advice: `enable DHCP on ${bootNetwork(machine)}, put network boot first in its boot order, and look for other DHCP servers${rival ? `: MAAS has seen one at ${rival}` : ""}`,
    };
  },
};

/** The latest first. */
const stages: readonly Stage[] = [
  {
    shownBy: /^Rebooting/,
    quietMs: 10 * minutes,
    stuck: () => ({
      cause: "it was installed, but the new system never booted, or never called MAAS",
      advice: "look at its console; check its boot disk, its UEFI or legacy mode, and its deployed network settings",
    }),
  },
  {
    shownBy: /^(Configuring (storage|OS)|Installing OS|Node installation|Installation complete)/,
    quietMs: 10 * minutes,
    stuck: () => ({ cause: "the installer did not finish", advice: installerAdvice }),
  },
  {
    shownBy: /^(Performing PXE boot|Loading ephemeral|PXE Request|TFTP Request|HTTP Request)/,
    quietMs: 5 * minutes,
    stuck: () => ({
      cause: "it booted over PXE, but never reported back, so it probably cannot reach MAAS",
      advice: `${regionUrlAdvice}; open ports 5240 and 5248 to the nodes; check the subnet's DNS servers, and the node's clock`,
    }),
  },
];

function stageOf(events: readonly EventRecord[]): Stage {
  return stages.find(({ shownBy }) => events.some(({ type }) => shownBy.test(type))) ?? beforeBoot;
}

/** Of a node that is still deploying, and has logged nothing for `quietMs`. It stays the same while the stall lasts. */
export function stallOf(machine: MachineRecord, events: readonly EventRecord[], quietMs: number): string | undefined {
  const stage = stageOf(events);
  const { cause, advice: next } = stage.stuck(machine);
  if (stage === beforeBoot && machine.power_type === "manual") return `${cause}: ${next}`;
  if (quietMs < stage.quietMs) return undefined;
  return `${machine.hostname} has been silent for over ${formatDuration(stage.quietMs)}, and ${cause}: ${next}`;
}

/** Of a node that has failed to deploy, or has fallen back to Allocated. Undefined if it never began. */
export function failureOf(machine: MachineRecord, events: readonly EventRecord[]): Meaning | undefined {
  const bad = events.filter(({ level, type }) => /^(ERROR|CRITICAL)$/.test(level) || /fail|abort/i.test(type));
  const reasons = [...new Set(bad.slice(-3).map(formatEvent))];
  // A release does not clear `error_description`, so it may be of an earlier holder's deployment.
  const isUnread = events.length === 0 && machine.status === status.failedDeployment;
  const said = reasons.join("; ") || (isUnread && machine.error_description) || "";
  if (said === "" && !events.some(({ type }) => type === "Deploying")) return undefined;
  const quoted = ({ cause, advice: next }: Meaning): Meaning => ({
    cause: `${cause} (${said || `its last event is "${events.findLast(isNotable)?.type}"`})`,
    advice: next,
  });
  // Not by the description: MAAS is also "aborting" when it cannot reach a BMC.
  if (bad.some(({ type }) => /abort/i.test(type)))
    return quoted({ cause: "someone aborted it", advice: "MAAS's events say who" });
  if (/installation fail/i.test(said)) return quoted({ cause: "the installer failed", advice: installerAdvice });
  const stage = stageOf(events);
  if (stage === beforeBoot && /BMC|power/i.test(said)) return quoted(missingDriver(said) ?? neverOn);
  return quoted(stage.stuck(machine));
}

/** MAAS calls a node deployed once it has fetched its user data, and learns little after that. */
export function afterDeployment(machine: MachineRecord, events: readonly EventRecord[]): string[] {
  const subnets = attachments(machine).map(({ subnet }) => subnet);
  const [address = "no address"] = addressesOf(machine);
  const failed = events.findLast(({ type }) => type === "Node post-installation failure");
  const network = subnets[0]?.cidr ?? "its network";
  const outward = subnets.some(({ gateway_ip: gateway }) => gateway)
    ? "if its downloads time out, give it NAT and DNS, or set juju-http-proxy: MAAS's own proxy serves only apt"
    : `${network} has no gateway, so the node reaches nothing beyond it: add a gateway and NAT, or set juju-http-proxy`;
  return [
    outward,
    `${machine.hostname} is at ${address}: the client and the controller each need a route to ${network}`,
    ...(failed ? [`cloud-init failed on it, so its user data may not have run (${formatEvent(failed)})`] : []),
  ];
}
