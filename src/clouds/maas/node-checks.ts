/** The checks of the node that would be taken, and of the racks that would boot it. */
import type { Check } from "../../base/checks.ts";
import { hasCode } from "../../base/errors.ts";
import { named } from "../shape.ts";
import { oneLine } from "../words.ts";
import type { Api } from "./api.ts";
import { listMachines } from "./candidates.ts";
import { advice, isRejection, noDriver, regionUrlAdvice } from "./faults.ts";
import { finding, found, ok } from "./findings.ts";
import { attachments, bootNetwork, defectsOf, rootDiskSize } from "./hardware.ts";
import { type MachineRecord, type Named, powerState, type RackRecord, subnetStatistics } from "./shapes.ts";

/** MAAS itself waits a minute for a BMC. */
const powerQueryMs = 15_000;
/** As many as a bootstrap tries. */
const mostNodesAsked = 2;
const bootServices = ["rackd", "dhcpd", "tftp", "http", "agent"];

export async function networkCheck(api: Api, machine: MachineRecord, racks: readonly RackRecord[]): Promise<Check> {
  const name = "network";
  const { hostname } = machine;
  const defect = defectsOf(machine).network;
  if (defect) return found(name, "failed", defect);
  const links = attachments(machine);
  for (const { subnet } of links.filter(({ mode, address }) => mode === "auto" && !address)) {
    const call = {
      doing: `count the free addresses of ${subnet.cidr}`,
      path: ["subnets", subnet.id],
      op: "statistics",
    };
    if ((await api.json(subnetStatistics, call)).num_available === 0)
      return found(name, "failed", { cause: `subnet ${subnet.cidr} has no free address`, advice: advice.addresses });
  }
  const subnet = links[0]?.subnet;
  if (!subnet) return { name, result: "warning", message: `cannot tell: ${hostname} is on no subnet that MAAS knows` };
  if (!links.some((link) => link.subnet.gateway_ip)) {
    return found(name, "warning", {
      cause: `${subnet.cidr} has no gateway, so ${hostname} will reach nothing beyond its own networks`,
      advice:
        "add a gateway and NAT, or set juju-http-proxy: MAAS's own proxy serves only apt, and charms download more",
    });
  }
  const vlan = machine.boot_interface?.vlan;
  const isServed = racks.some((rack) => attachments(rack).some((link) => link.subnet.vlan.id === vlan?.id));
  if (racks.length > 0 && vlan && !vlan.relay_vlan && !isServed) {
    return found(name, "warning", {
      cause: `no rack has an address on ${bootNetwork(machine)}, so ${hostname} may not reach MAAS`,
      advice: `put a rack on that network, and ${regionUrlAdvice}`,
    });
  }
  return ok(name, `${hostname} will be on ${subnet.cidr}, to which this host needs a route`);
}

export function rackCheck(racks: readonly RackRecord[], machine: MachineRecord | undefined): Check {
  const name = "racks";
  if (racks.length === 0) {
    const cause = "cannot tell: MAAS shows its racks only to administrators";
    return found(name, "warning", { cause, advice: "look at the Controllers page in MAAS" });
  }
  const dead = ({ service_set: all }: RackRecord): string[] =>
    all.flatMap((service) => (service.status === "dead" && bootServices.includes(service.name) ? [service.name] : []));
  const sick = racks.filter((rack) => dead(rack).length > 0);
  if (sick.length === 0) return ok(name, `no service is down on ${racks.map(({ hostname }) => hostname).join(", ")}`);
  const said = sick.map((rack) =>
    dead(rack).includes("rackd")
      ? `rack ${rack.hostname} is not connected (rackd is dead)`
      : `rack ${rack.hostname} has lost ${dead(rack).join(", ")}`,
  );
  const { primary_rack: primary, secondary_rack: secondary } = machine?.boot_interface?.vlan ?? {};
  const own = racks.filter(({ system_id: id }) => id === primary || id === secondary);
  const isHopeless = (own.length > 0 ? own : racks).every((rack) => sick.includes(rack));
  return found(name, isHopeless ? "failed" : "warning", { cause: said.join("; "), advice: advice.rack });
}

/** Never fails: a DHCP server other than MAAS's can be set up to boot its nodes. */
export function dhcpCheck(machine: MachineRecord): Check {
  const name = "dhcp";
  const vlan = machine.boot_interface?.vlan;
  const network = bootNetwork(machine);
  if (!vlan) return { name, result: "warning", message: `cannot tell: ${machine.hostname} has no boot network` };
  if (!vlan.dhcp_on && !vlan.relay_vlan) {
    return found(name, "warning", {
      cause: `MAAS's DHCP is off on ${network}, so ${machine.hostname} may never PXE boot`,
      advice: `enable DHCP on that VLAN, unless another server there${vlan.external_dhcp ? ` (${vlan.external_dhcp})` : ""} sends nodes to MAAS`,
    });
  }
  if (!vlan.external_dhcp) return ok(name, `MAAS ${vlan.dhcp_on ? "serves" : "is relayed"} DHCP on ${network}`);
  return found(name, "warning", {
    cause: `another DHCP server, at ${vlan.external_dhcp}, competes with MAAS's on ${network}`,
    advice: "turn it off, or nodes that it answers first will not PXE boot",
  });
}

export function storageCheck(machine: MachineRecord): Check {
  const defect = defectsOf(machine).storage;
  return defect
    ? found("storage", "failed", defect)
    : ok("storage", `${machine.hostname} has ${rootDiskSize(machine)}M for /`);
}

/** One bad BMC need not stop a bootstrap, which goes on to the next node. */
export async function powerCheck(api: Api, [first, ...others]: [MachineRecord, ...MachineRecord[]]): Promise<Check> {
  const call = { doing: "list the racks' power drivers", path: ["rackcontrollers"], op: "describe_power_types" };
  const drivers = (await api.session()).isAdmin ? await api.list(named, call).catch(() => undefined) : undefined;
  const check = await askPower(api, first, drivers);
  if (check.result !== "failed") return check;
  const spares = others.slice(0, mostNodesAsked - 1);
  const answers = await Promise.all(spares.map((machine) => askPower(api, machine, drivers)));
  const spare = spares.find((_, index) => answers[index]?.result === "ok");
  if (spare) return { ...check, result: "warning", message: `${check.message}; ${spare.hostname} can stand in` };
  const more = others.length > spares.length ? "; or choose another machine with --to HOST" : "";
  return { ...check, hint: `${check.hint ?? advice.power}${more}` };
}

async function askPower(api: Api, machine: MachineRecord, drivers: readonly Named[] | undefined): Promise<Check> {
  const name = "power";
  const { hostname, power_type: powerType } = machine;
  const defect = defectsOf(machine).power;
  if (defect) return found(name, "failed", defect);
  if (powerType === "manual") {
    const cause = `${hostname} has the power type manual, so MAAS will wait for a person`;
    return found(name, "warning", {
      cause,
      advice: "switch it on by hand once it is Deploying, or give it power settings",
    });
  }
  if (drivers && !drivers.some((driver) => driver.name === powerType)) {
    const { cause, advice: next } = noDriver(powerType);
    return found(name, "failed", { cause: `${hostname}: ${cause}`, advice: next });
  }
  try {
    const { state } = await api.json(powerState, {
      ...{ doing: `ask the BMC of ${hostname}`, path: ["machines", machine.system_id], op: "query_power_state" },
      ...{ powerType, timeoutMs: powerQueryMs },
    });
    if (state === "on" || state === "off") return ok(name, `the ${powerType} driver says that ${hostname} is ${state}`);
    if (state === "error") {
      // Up to 3.4 the driver's words are not in the reply, but in the node's newest event.
      const [after] = await listMachines(api, { id: machine.system_id }).catch(() => []);
      const detail = oneLine(api.scrub(after?.status_message ?? "")) || undefined;
      return { name, result: "failed", message: `the BMC of ${hostname} gives an error`, detail, hint: advice.power };
    }
    return { name, result: "warning", message: `cannot tell: the ${powerType} driver cannot see ${hostname}'s power` };
  } catch (error) {
    // Later ones pass on whatever the driver's tool printed.
    if (isRejection(error, 500, 503))
      return { ...finding(name, "failed", error), ...(!error.isExplained && { hint: advice.power }) };
    if (!hasCode(error, "timeout")) throw error;
    return found(name, "warning", {
      cause: `cannot tell: the BMC of ${hostname} is slow to answer`,
      advice: advice.power,
    });
  }
}
