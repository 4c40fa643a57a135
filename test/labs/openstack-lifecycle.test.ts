/** From bootstrap to destroy-controller, which must leave the project exactly as it was found. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type ExpectStatic, test } from "vitest";
import { until } from "../e2e/harness/until.ts";
import { openstack } from "./openstack.ts";
import {
  addressesOf,
  charm,
  labBase,
  patiently,
  publicIp,
  Scene,
  served,
  settled,
  useHypervisor,
} from "./openstack-scene.ts";

const bootstrap = (name: string, constraints: string, ...more: string[]) => [
  ...["bootstrap", "lab", name, "--bootstrap-constraints", constraints],
  ...labBase,
  ...more,
];

useHypervisor();

function leavesNothing(title: string, body: (scene: Scene, expect: ExpectStatic) => Promise<void>): void {
  test.concurrent(title, async (context) => {
    const scene = await Scene.open(context);
    const asFound = await scene.project.snapshot();
    await body(scene, context.expect);
    context.expect(await scene.project.snapshot()).toEqual(asFound);
    const journals = join(scene.data, "hosted");
    context.expect(existsSync(journals) ? readdirSync(journals) : []).toEqual([]);
  });
}

leavesNothing(
  "a bootstrap that cannot work is refused at once, or else diagnosed and removed",
  async (scene, expect) => {
    const noFlavor = await scene.attempt(bootstrap("doomed", "mem=1T"));
    expect(noFlavor).toMatchObject({ status: 1, stderr: expect.stringContaining("flavor") });
    const doctor = await scene.attempt(["doctor", "lab", "--base", "debian@12", "--constraints", publicIp]);
    expect(doctor).toMatchObject({ status: 0, stdout: expect.stringMatching(/^quota +ok /m) });
    expect(noFlavor.stderr).not.toContain("Starting");
    const withUnit = await scene.attempt(bootstrap("doomed", "", "--config", "bootstrap-timeout=5m"));
    expect(withUnit).toMatchObject({ status: 1, stderr: expect.stringContaining("not a number of seconds") });

    const env = { PATH: scene.folder, GRIGRI_DATA: scene.data };
    const withoutSsh = () =>
      execFileSync(process.execPath, ["bin/grigri", ...bootstrap("doomed", "")], { env, stdio: "pipe" });
    expect(withoutSsh).toThrow(/cannot run ssh.*not on PATH.*openssh-client/s);

    const impatient = ["--config", "bootstrap-timeout=1"];
    // The hypervisor gives that image no user data.
    const bare = bootstrap("bare", publicIp, "--bootstrap-base", "ubuntu@22.04");
    await scene.interrupt(bare, () => scene.serverThat("systemctl", "is-active", "ssh"));
    const [wrongKey, unreachable] = await Promise.all([
      scene.attempt([...bare, ...impatient]),
      scene.attempt(bootstrap("hidden", "", "--config", "ssh-allow=203.0.113.0/24", ...impatient)),
    ]);
    expect([wrongKey.status, unreachable.status]).toEqual([1, 1]);
    expect(wrongKey.stderr).toMatch(/does not show the host key.*verification failed.*starting systemd.*cloud-init/s);
    expect(unreachable.stderr).toMatch(/port 22 does not answer.*timed out.*allocate-public-ip=true.*ssh-allow/s);
    expect(unreachable.stderr).toMatch(/ERROR the path from this host .*evidence .*Removing what was made/s);
    const evidence = readFileSync(/evidence .* is in (.*)/.exec(wrongKey.stderr)[1], "utf8");
    expect(evidence).toMatch(/: boot log\n.*starting systemd.*: Nova's events\n\S+ create req-/s);
  },
);

leavesNothing("bootstrap, deploy with a volume, expose and destroy", async (scene, expect) => {
  const { hypervisor, project } = scene;
  const command = bootstrap("main", publicIp);
  const first = await scene.interrupt(command, () => scene.serverThat("test", "-d", "/var/lib/grigri"));
  expect((await scene.run(...command)).stderr).toContain("Resuming");
  const [controller, ...others] = await scene.servers();
  expect([controller.id, others]).toEqual([first, []]);
  const { fixed, floating } = addressesOf(controller);
  const keys = join(scene.data, "hosted/main/ssh");
  expect(readdirSync(keys)).not.toContain("host_key");
  const hostname = execFileSync("ssh", ["-F", "config", `root@${floating}`, "hostname"], {
    cwd: keys,
    encoding: "utf8",
  });
  expect(hostname.trim()).toBe(controller.name);

  const model = await scene.addModel("work");
  await model.run("deploy", charm("site"), "web", "--constraints", publicIp, "--storage", "data=cinder,1G");
  await model.run("deploy", charm("site"), "inner");
  await settled(model);
  const [{ machines, applications }, servers] = await Promise.all([model.status(), scene.servers()]);
  const [web, inner] = ["web", "inner"].map((name) => {
    const machine = machines[applications[name].units[`${name}/0`].machine];
    const server = servers.find((each) => [each.id, each.name].includes(machine["instance-id"]));
    return { id: server.id, ...addressesOf(server) };
  });
  const seed = JSON.parse(await hypervisor.exec(inner.id, "cat", "/var/lib/juju/seed.json"));
  expect(seed.addresses.slice(0, 2)).toEqual([`${fixed}:17070`, `${floating}:17070`]);

  const [volume] = await project.list("volumev3", "/volumes/detail", "volumes");
  const mounted = ["findmnt", "-no", "TARGET", "--source", `/dev/disk/by-id/virtio-${volume.id.slice(0, 20)}`];
  expect(await hypervisor.exec(web.id, ...mounted)).toMatch(/^\/srv\/site/);

  const fromInner = (host: string) => hypervisor.exec(inner.id, "curl", "-sm2", `http://${host}:8080/name`);
  for (const host of [web.fixed, `[${web.v6}]`]) expect(await until(host, () => fromInner(host))).toBe("web/0");
  const fromOutside = () => Promise.all([web.floating, web.v6, inner.v6].map((host) => served(host)));
  expect(await fromOutside()).toEqual([undefined, undefined, undefined]);
  await model.run("expose", "web");
  await expect.poll(fromOutside, patiently).toEqual(["web/0", "web/0", undefined]);
  await model.run("expose", "web", "--to-cidrs", `${openstack.address}/32`);
  await expect.poll(fromOutside, patiently).toEqual(["web/0", undefined, undefined]);

  const destroy = ["destroy-controller", "main", "--destroy-all-models", "--no-prompt"];
  expect(await scene.attempt(destroy)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--destroy-storage"),
  });
  await scene.run(...destroy, "--destroy-storage");
});
