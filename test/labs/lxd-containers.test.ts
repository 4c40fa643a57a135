/** Containers on a machine. The lab's LXD plays the machine's own, and the machine itself is in another project. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { endProcess } from "../../src/host/processes.ts";
import { containerHost, containerSpec, MemoryDevices } from "../contract/container-host.ts";
import { until } from "../e2e/harness/until.ts";
import { lab } from "./lab.ts";
import { addProject, env, eventually, query } from "./lxd-rig.ts";
import { allActive, containers, labBase, patiently, Scene } from "./lxd-scene.ts";

let scene: Scene;

beforeAll(async () => {
  scene = await Scene.open();
  await addProject("hosts");
});
afterAll(async () => {
  await scene.close();
  await lab.lxc("project", "delete", "hosts");
});

test("a unit in a container outlives a crash in mid-create, profiles follow units, and only a stranger's is left", async () => {
  await scene.run("bootstrap", "local", "desk", ...labBase);
  await scene.run("controller-config", `api-listen-address=${env.LXD_LAB_GATEWAY}`);
  const model = await scene.addModel("work", "localhost", "--config", "project=hosts");
  await model.settle("add-machine");
  const [{ name: host }] = await containers();
  await lab.lxc("exec", "--project=hosts", host, "--", "mkdir", "/var/lib/lxd");
  const socket = ["bind=instance", "listen=unix:/var/lib/lxd/unix.socket", `connect=unix:${env.LXD_SOCKET}`];
  await lab.lxc("config", "device", "add", "--project=hosts", host, "lxd", "proxy", ...socket);
  await lab.lxc("init", "--empty", host.replace(/-0-\w+$/, "-0-lxd-0-0a0a0a"));
  const stranger = (await containers()).filter(({ mark }) => !mark);
  const guests = async () => (await containers()).filter(({ mark }) => mark?.machine === "0/lxd/0");

  await model.run("deploy", scene.profiled("first"), "app", "--to", "lxd:0", "--constraints", "mem=400M");
  const daemon = scene.census.processes().find(({ argv }) => argv[1]?.endsWith("/controller.mjs"));
  // It is frozen for each look, so it cannot get ahead.
  const { name } = await until("the container's record", async () => {
    await endProcess(daemon, "SIGSTOP", 0);
    const [guest] = await guests();
    await endProcess(daemon, guest ? "SIGKILL" : "SIGCONT", 0);
    return guest;
  });
  await allActive(model, 1);
  expect(await guests()).toMatchObject([{ name, status: "Running", config: { "limits.memory": "400MiB" } }]);
  expect(await model.unit("app/0")).toMatchObject({ machine: "0/lxd/0" });

  const found = async (unit: string) => (await model.unit(unit))["workload-status"].message;
  const settings = async () => {
    const { config, devices, profiles } = await query(`/1.0/instances/${host}?project=hosts`);
    return { config, devices, profiles };
  };
  const before = await settings();
  expect(await found("app/0")).toBe("/dev/probe-first");
  await model.settle("deploy", scene.profiled("second"), "late", "--num-units", "2", "--to", "0,0/lxd/0");
  expect([await found("late/0"), await found("late/1")]).toEqual([
    "/dev/probe-second",
    "/dev/probe-first /dev/probe-second",
  ]);
  await model.run("refresh", "late", "--path", scene.profiled("bad", { "security.nonsense": "true" }));
  await expect
    .poll(async () => (await model.run("why", "late/0")).stdout, patiently)
    .toMatch(/LXD profile.*security\.nonsense.*lxd-profile\.yaml/s);
  await model.settle("refresh", "late", "--path", scene.profiled("third", { "security.privileged": "true" }));
  expect(await found("late/0")).toBe("/dev/probe-third");
  expect((await model.run("debug-log", "--replay", "--no-tail")).stdout).toContain("security.privileged only when");
  await model.settle("remove-application", "late", "--no-prompt");
  expect(await settings()).toEqual(before);
  expect(await lab.lxc("exec", name, "--", "sh", "-c", "echo /dev/probe-*")).toBe("/dev/probe-first");

  await model.run("remove-application", "app", "--no-prompt");
  await expect.poll(guests, patiently).toEqual([]);
  await scene.run("destroy-controller", "desk", "--destroy-all-models", "--no-prompt");
  expect([await containers(), await query("/1.0/profiles")]).toEqual([stranger, ["/1.0/profiles/default"]]);
});

test("a bridged container has its device's addresses, and the device goes with it unless it is released", async () => {
  await lab.lxc("network", "create", "second", "ipv4.address=none", "ipv6.address=none");
  const gateway = env.LXD_LAB_GATEWAY;
  const address = gateway.replace(/\d+$/, "254");
  const devices = new MemoryDevices([
    { bridge: "lxdbr0", mac: "00:16:3e:77:00:01", address: `${address}/24`, gateway, nameservers: [gateway] },
    { bridge: "second", mac: "00:16:3e:77:00:02", address: "10.78.0.9/24", gateway: "10.78.0.1", nameservers: [] },
  ]);
  const { cloud } = containerHost(env.LXD_SOCKET, devices);
  const create = async (spec) => ({ mark: spec.mark, id: (await cloud.create(spec)).id });
  const ref = await create(containerSpec(0, { script: "echo the script ran" }));
  const { name } = ref.mark;
  // The lab's image uses DHCP, and keeps cloud-init off its network, which public images do not.
  const settings = scene.write("99-lab.cfg", "datasource_list: [LXD]\nssh_genkeytypes: [ed25519]\nlocale: false\n");
  await lab.lxc("file", "push", settings, `${name}/etc/cloud/cloud.cfg.d/`);
  await lab.lxc("file", "delete", `${name}/etc/network/interfaces.d/eth0`);
  await cloud.start(ref);
  const inside = (...command: string[]) => lab.lxc("exec", name, "--", ...command);
  await eventually(async () => expect((await cloud.evidence(ref))["cloud-init output"]).toContain("the script ran"));
  await eventually(async () =>
    expect((await inside("ip", "route")).split(/ *\n/)).toEqual([
      expect.stringContaining(`default via ${gateway} dev eth0`),
      expect.stringMatching(`dev eth0 .* src ${address}$`),
      expect.stringMatching("dev eth1 .* src 10.78.0.9$"),
    ]),
  );
  expect(await inside("cat", "/sys/class/net/eth1/address")).toBe("00:16:3e:77:00:02");
  await cloud.remove(ref);
  expect([await cloud.list("c"), devices.held.size]).toEqual([[], 0]);

  const kept = await create(containerSpec(1));
  await cloud.release(kept);
  expect([await cloud.list("c"), devices.held.size]).toEqual([[], 1]);
  await lab.lxc("delete", kept.mark.name);
  expect(await cloud.list("c")).toMatchObject([{ mark: kept.mark, state: "parts" }]);
  await lab.lxc("network", "delete", "second");
});
