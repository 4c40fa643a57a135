/** The stand-in itself: the other tests prove nothing about traffic unless it filters as Neutron would. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../e2e/harness/until.ts";
import type { Hypervisor } from "./hypervisor/hypervisor.ts";
import { openstackHypervisor } from "./hypervisor/openstack.ts";
import { openstack, type Project } from "./openstack.ts";

const echo = "systemd-run --quiet systemd-socket-activate --accept --inetd --listen 7 cat";
const userData = `#cloud-config\nbootcmd:\n  - echo booted >>/var/lib/boots\n  - ${echo}\n  - echo hello, console\n`;

let project: Project;
let hypervisor: Hypervisor;
let a: Awaited<ReturnType<typeof boot>>;
let b: typeof a;
let floating: string;

const create = async (kind: string, fields: object) =>
  (await project.request("network", "POST", `/${kind.replaceAll("_", "-")}s`, { [kind]: fields }))[kind];
const networkId = async (name: string) => (await project.list("network", `/networks?name=${name}`, "networks"))[0].id;
const act = (id: string, action: object) => project.request("compute", "POST", `/servers/${id}/action`, action);

async function boot(name: string) {
  const group = await create("security_group", { name });
  const port = await create("port", { network_id: await networkId("private"), security_groups: [group.id] });
  const { flavors } = await project.request("compute", "GET", "/flavors");
  const { images } = await project.request("image", "GET", "/images?name=debian-12");
  const flavorRef = flavors.find((flavor) => flavor.name.startsWith("m1")).id;
  const { server } = await project.request("compute", "POST", "/servers", {
    server: { name, flavorRef, imageRef: images[0].id, networks: [{ port: port.id }], user_data: btoa(userData) },
  });
  await until(`${name} to listen`, () => hypervisor.exec(server.id, "ss", "-Hltn", "sport", "7"));
  const [v4, v6] = port.fixed_ips.map((each) => each.ip_address).sort();
  return { id: server.id, group, port: port.id, v4, v6 };
}

async function allow(server: typeof a, rule: object): Promise<string> {
  const ports = { direction: "ingress", protocol: "tcp", port_range_min: 5, port_range_max: 9 };
  const { id } = await create("security_group_rule", { security_group_id: server.group.id, ...ports, ...rule });
  await hypervisor.catchUp();
  return id;
}

async function revoke(id: string): Promise<void> {
  await project.request("network", "DELETE", `/security-group-rules/${id}`);
  await hypervisor.catchUp();
}

/** Dropped packets give no sign, so a "no" takes a second. A "yes" is polled for. */
function echoes(socket: Socket): Promise<boolean> {
  socket.write("ping");
  return once(socket, "data", { signal: AbortSignal.timeout(1000) }).then(Boolean, () => false);
}
function fromOutside(host: string): Promise<boolean> {
  const socket = connect(7, host);
  return echoes(socket).finally(() => socket.destroy());
}
const fromA = (host: string) =>
  hypervisor.exec(a.id, "timeout", "1", "bash", "-c", `: </dev/tcp/${host}/7`).then(
    () => true,
    () => false,
  );

beforeAll(async () => {
  project = await openstack.project();
  hypervisor = await openstackHypervisor((id) => id === project.projectId);
  [a, b] = await Promise.all([boot("a"), boot("b")]);
  const address = await create("floatingip", { floating_network_id: await networkId("public"), port_id: b.port });
  floating = address.floating_ip_address;
  await hypervisor.catchUp();
});
afterAll(() => hypervisor?.close());

test("nothing comes in without a rule", async () => {
  const tries = [fromOutside(floating), fromOutside(b.v6), fromA(b.v4), fromA(b.v6)];
  expect(await Promise.all(tries)).toEqual([false, false, false, false]);
});

test("a range admits its own family and addresses, and a connection is cut when its rule goes", async () => {
  const rule = await allow(b, { remote_ip_prefix: `${openstack.address}/32` });
  const socket = connect(7, floating);
  await until("an echo", () => echoes(socket));
  expect(await Promise.all([fromOutside(b.v6), fromOutside(b.v4), fromA(b.v4)])).toEqual([false, false, false]);
  await revoke(rule);
  expect(await echoes(socket)).toBe(false);
  socket.destroy();

  const other = await allow(b, { ethertype: "IPv6", remote_ip_prefix: "2001:db8::/32" });
  await until("an echo over IPv6", () => fromOutside(b.v6));
  await revoke(other);
});

test("a remote group admits its members' fixed addresses, if their own egress allows", async () => {
  for (const ethertype of ["IPv4", "IPv6"]) await allow(b, { ethertype, remote_group_id: a.group.id });
  for (const host of [b.v4, b.v6]) await until(`a way to ${host}`, () => fromA(host));
  // On its way to a floating address, a packet takes on the router's.
  expect(await Promise.all([fromA(floating), fromOutside(floating)])).toEqual([false, false]);
  await allow(b, { remote_ip_prefix: "192.0.2.2/32" });
  await until("a way to the floating address", () => fromA(floating));
  await hypervisor.exec(a.id, "curl", "--fail", project.env.OS_AUTH_URL);

  for (const { id } of a.group.security_group_rules) await revoke(id);
  expect(await Promise.all([fromA(b.v4), fromA(b.v6)])).toEqual([false, false]);
});

test("a server stops and starts with its files, and a volume's contents outlive it", async () => {
  const { volume } = await project.request("volumev3", "POST", "/volumes", { volume: { size: 1 } });
  const disk = `/dev/disk/by-id/virtio-${volume.id.slice(0, 20)}`;
  async function attach({ id }: typeof a): Promise<void> {
    const body = { volumeAttachment: { volumeId: volume.id } };
    await until("the volume", () => project.request("compute", "POST", `/servers/${id}/os-volume_attachments`, body));
    await until("its disk", () => hypervisor.exec(id, "ls", "-L", disk));
  }
  await attach(a);
  await hypervisor.exec(a.id, "sh", "-c", `echo kept | dd of=${disk} conv=fsync`);
  expect((await act(a.id, { "os-getConsoleOutput": {} })).output).toContain("hello, console");

  await act(a.id, { "os-stop": null });
  await until("it to stop", () => hypervisor.exec(a.id, "true").catch((error) => /not running/.test(error.message)));
  await until("it to start", () => act(a.id, { "os-start": null }).then(() => true));
  await until(
    "its second boot",
    async () => (await hypervisor.exec(a.id, "cat", "/var/lib/boots")) === "booted\nbooted",
  );

  await project.request("compute", "DELETE", `/servers/${a.id}`);
  await attach(b);
  expect(await hypervisor.exec(b.id, "head", "-c", "4", disk)).toBe("kept");
});
