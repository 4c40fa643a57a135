/**
 * The hypervisor for `openstack-lab`. It reads the services' database, as one consistent view costs a few milliseconds
 * there. Through the APIs, at three items a page, watching would take most of a core.
 */
import { join } from "node:path";
import type { Json } from "../openstack.ts";
import { familyOf, type Guest, type Rule } from "./guest.ts";
import { Hypervisor } from "./hypervisor.ts";
import { run } from "./router.ts";

/** Of the lab's images, this one plays an image without cloud-init. */
const bareImage = "ubuntu-22.04";

/** Columns, then where from. */
const tables = {
  servers: [
    "uuid hostname vm_state user_data project_id name",
    `nova.instances s left join glance.images i on image_ref = binary i.id
      where s.deleted = 0 and vm_state in ('active', 'stopped')`,
  ],
  ports: [
    "id device_id network_id mac_address port_security_enabled",
    "neutron.ports join neutron.portsecuritybindings on port_id = id where device_id != ''",
  ],
  addresses: ["port_id ip_address cidr", "neutron.ipallocations join neutron.subnets on subnet_id = id"],
  floating: ["fixed_port_id floating_ip_address", "neutron.floatingips"],
  members: ["port_id security_group_id", "neutron.securitygroupportbindings"],
  rules: [
    "security_group_id direction ethertype protocol port_range_min port_range_max remote_ip_prefix remote_group_id",
    "neutron.securitygrouprules",
  ],
  attachments: [
    "instance_uuid volume_id size",
    `cinder.volume_attachment a join cinder.volumes v on volume_id = v.id
      where a.deleted = 0 and a.attach_status = 'attached'`,
  ],
} as const;
type Rows = Record<keyof typeof tables, Json[]>;

const selects = Object.entries(tables).map(([table, [columns, source]]) => {
  const fields = columns.split(" ").map((column) => `'${column}', ${column}`);
  return `select json_object('table', '${table}', ${fields}) from ${source};`;
});

async function read(lab: string): Promise<Rows> {
  const options = ["--no-defaults", `--socket=${join(lab, "run/db.sock")}`, "--user=root", "--raw", "--silent"];
  const text = await run("mariadb", options, `start transaction with consistent snapshot; ${selects.join(" ")}`);
  const rows = text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  return Object.fromEntries(
    Object.keys(tables).map((table) => [table, rows.filter((row) => row.table === table)]),
  ) as Rows;
}

function ruleOf(rule: Json, { members, addresses }: Rows): Rule {
  const { direction, protocol, port_range_min: from, port_range_max: to } = rule;
  const family = rule.ethertype === "IPv6" ? 6 : 4;
  const ports = members.filter((each) => each.security_group_id === rule.remote_group_id).map((each) => each.port_id);
  const inGroup = addresses
    .filter((each) => ports.includes(each.port_id) && familyOf(each.ip_address) === family)
    .map((each) => each.ip_address);
  const peers = rule.remote_group_id ? inGroup : rule.remote_ip_prefix ? [rule.remote_ip_prefix] : null;
  // For ICMP these columns hold a type and a code, which the filter does not tell apart.
  const hasPorts = from !== null && /^(tcp|udp|6|17)$/.test(protocol);
  return { direction, family, protocol, ports: hasPorts ? [from, to] : null, peers };
}

function guestsOf(server: Json, rows: Rows): Guest[] {
  const port = rows.ports.find((each) => each.device_id === server.uuid);
  if (!port) return [];
  const groups = rows.members.filter((each) => each.port_id === port.id).map((each) => each.security_group_id);
  const rules = rows.rules.filter((rule) => groups.includes(rule.security_group_id)).map((rule) => ruleOf(rule, rows));
  const floating = rows.floating.find((each) => each.fixed_port_id === port.id)?.floating_ip_address ?? null;
  const guest: Guest = {
    id: server.uuid,
    hostname: server.hostname,
    running: server.vm_state === "active",
    userData: server.name === bareImage ? "" : Buffer.from(server.user_data ?? "", "base64").toString(),
    port: {
      mac: port.mac_address,
      addresses: rows.addresses
        .filter((each) => each.port_id === port.id)
        .map((each) => each.cidr.replace(/^[^/]*/, each.ip_address)),
      nat: { network: port.network_id, floating },
      rules: port.port_security_enabled ? rules : null,
    },
    disks: rows.attachments
      .filter((each) => each.instance_uuid === server.uuid)
      .map((each) => ({ serial: each.volume_id.slice(0, 20), bytes: each.size * 2 ** 30 })),
  };
  return [guest];
}

/**
 * Boots the servers of the projects for which `boots` holds. Run it under `openstack-lab exec`, from where floating
 * and IPv6 addresses can then be reached, but not fixed IPv4 ones. A lab has room for one at a time.
 */
export function openstackHypervisor(boots: (projectId: string) => boolean): Promise<Hypervisor> {
  const { OPENSTACK_LAB_DIR: lab, OPENSTACK_LAB_NETNS: outside } = process.env;
  if (!lab || !outside) throw new Error("the hypervisor runs under `openstack-lab exec`");
  return Hypervisor.start({
    folder: join(lab, "guests"),
    outside,
    ranges: ["198.18.0.0/16", "fd00:10::/32"],
    async guests() {
      const rows = await read(lab);
      return rows.servers.flatMap((server) => (boots(server.project_id) ? guestsOf(server, rows) : []));
    },
  });
}
