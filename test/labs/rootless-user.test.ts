/** An ordinary user's day on the local cloud. Run it under `rootless-lab`. */
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cachedImage } from "../../src/clouds/local/namespaces/image-maker.ts";
import { run } from "../contract/local-rig.ts";
import { http } from "../e2e/harness/http.ts";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";

const { ROOTLESS_LAB_TARBALL: tarball, ROOTLESS_LAB_MAKE: mayMake } = process.env;

class PatientSandbox extends Sandbox {
  protected override readonly commandMs = 900_000;
}

function sandboxWith(image: string | undefined): Sandbox {
  const sandbox = new PatientSandbox({ GRIGRI_LOCAL_IMAGE: image });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

async function addModel(sandbox: Sandbox): Promise<Model> {
  await sandbox.run("add-model", "day");
  return new Model(sandbox, "day");
}

const ssh = async (model: Model, target: string, command: string) =>
  (await model.run("ssh", target, command)).stdout.trim();

test("two machines serve on port 80, install a package, outlive a power cut, and leave nothing", async () => {
  const sandbox = sandboxWith(tarball);
  expect(process.getuid()).not.toBe(0);
  expect((await sandbox.run("bootstrap", "local", "mine")).stderr).not.toContain("WARNING");
  const model = await addModel(sandbox);
  await model.run("deploy", "./examples/web", "-n", "2");
  await model.settle("expose", "web");
  const serve = async () => {
    for (const unit of ["web/0", "web/1"]) {
      await expect.poll(async () => (await http(await model.url(unit))).text, { timeout: 90_000 }).toContain(unit);
    }
  };
  await serve();
  expect(Object.values(await model.units()).map((unit) => unit["open-ports"])).toEqual([["80/tcp"], ["80/tcp"]]);

  // The package is made on the spot, so that the test needs no mirror. Its service has a user, and a cgroup of its own.
  const install = `set -e; mkdir -p /tmp/p/DEBIAN /tmp/p/etc/systemd/system
    printf '%s\\n' 'Package: probe' 'Version: 1' 'Architecture: all' 'Description: none' >/tmp/p/DEBIAN/control
    printf '%s\\n' '[Service]' 'Type=exec' 'User=nobody' 'StateDirectory=probe' 'StateDirectoryMode=700' 'Delegate=yes' \\
      'ExecStartPre=/bin/mkdir /var/lib/probe/own /sys/fs/cgroup/system.slice/probe.service/own' \\
      'ExecStart=/bin/sleep infinity' >/tmp/p/etc/systemd/system/probe.service
    dpkg-deb --build /tmp/p /tmp/p.deb; apt-get install -y /tmp/p.deb; systemctl start probe`;
  await model.run("exec", "--machine", "0", "--", install);
  expect(await ssh(model, "0", "id -un; systemctl is-active probe; sudo stat -c %U /var/lib/probe/own")).toBe(
    "ubuntu\nactive\nnobody",
  );
  expect(await ssh(model, "root@1", "id -un; systemctl is-system-running --wait; ls /var/lib/probe || :")).toBe(
    "root\nrunning",
  );

  await sandbox.killEverything();
  await sandbox.run("start-controller");
  await model.wait();
  await serve();
  expect(await ssh(model, "0", "sudo ls /var/lib/probe")).toBe("own");

  const cgroups = () => readdirSync(process.env.ROOTLESS_LAB_CGROUP).filter((name) => name.startsWith("grigri-"));
  expect(cgroups()).toHaveLength(2);
  await sandbox.run("destroy-controller", "mine", "--destroy-all-models", "--no-prompt");
  expect(cgroups()).toEqual([]);
  expect((await run("find", [sandbox.data, "!", "-user", `${process.getuid()}`])).stdout).toBe("");
});

test("an image that the user names must work, and one that grigri made gives way to processes", async () => {
  const sandbox = sandboxWith(undefined);
  const named = sandboxWith(sandbox.write("notes.tar", "not a tarball"));
  expect(await named.attempt(["bootstrap", "local", "mine"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/cannot boot a machine on the image.*tar.*GRIGRI_LOCAL_IMAGE/s),
  });

  mkdirSync(join(cachedImage(sandbox.data), ".."), { recursive: true });
  writeFileSync(cachedImage(sandbox.data), "not a tarball");
  expect((await sandbox.run("bootstrap", "local", "mine")).stderr).toMatch(/plain processes.*delete it/s);
});

test.runIf(mayMake)(
  "two bootstraps can make the image at once, a later one reuses it, and apt works in it",
  async () => {
    const sandbox = sandboxWith(undefined);
    const image = cachedImage(sandbox.data);
    // What a killed bootstrap leaves. No process has so high a PID.
    mkdirSync(join(image, ".."), { recursive: true });
    writeFileSync(join(image, "../draft-99999999-a"), "");
    const both = await Promise.all(["one", "two"].map((name) => sandbox.run("bootstrap", "local", name)));
    for (const { stderr } of both) {
      expect(stderr).toMatch(/Making an image.*downloading.*Preparing the image/s);
      expect(stderr).not.toContain("WARNING");
    }
    expect(readdirSync(join(image, ".."))).toHaveLength(1);
    const made = statSync(image).ino;
    await sandbox.run("bootstrap", "local", "later");
    expect(statSync(image).ino).toBe(made);

    rmSync(image);
    const model = await addModel(sandbox);
    await model.settle("add-machine");
    await ssh(model, "root@0", "apt-get -qq update && apt-get -qq install -y nginx-light");
    expect(await ssh(model, "0", "curl -s localhost")).toContain("nginx");
  },
);
