import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { expect, test } from "vitest";
import { http } from "./harness/http.ts";
import { localMachine } from "./harness/local-machine.ts";
import { describeLocal } from "./harness/suite.ts";

const host = () => ({
  name: hostname(),
  interfaces: readdirSync("/sys/class/net"),
  routes: readFileSync("/proc/net/route", "utf8"),
  forwarding: readFileSync("/proc/sys/net/ipv4/ip_forward", "utf8"),
  units: existsSync("/etc/systemd/system") && readdirSync("/etc/systemd/system", { recursive: true }),
  hosts: readFileSync("/etc/hosts", "utf8"),
  agentFiles: existsSync("/var/lib/juju"),
});

describeLocal("an isolated machine", { isolation: "namespaces" }, (suite) => {
  test("has its own address, port 80 and systemd, and leaves the host as it was", async () => {
    const before = host();
    const model = await suite.addModel();
    await model.run("deploy", "./examples/web", "-n", "2");
    await model.settle("expose", "web");
    const units = await model.units();
    expect(Object.values(units).map((unit) => unit["open-ports"])).toEqual([["80/tcp"], ["80/tcp"]]);
    expect(units["web/0"]["public-address"]).not.toBe(units["web/1"]["public-address"]);
    for (const unit of ["web/0", "web/1"]) expect((await http(await model.url(unit))).text).toContain(unit);

    const file = `/etc/${randomUUID()}`;
    // systemd makes an empty /root/.ssh of its own.
    const script = `
      look() {
        note "service $(systemctl is-active web-0.service)"
        touch ${file}
        note "homes $(find /home '${homedir()}' -mindepth 1 ! -path /root/.ssh 2>/dev/null | wc -l)"
        note "data $(find '${suite.sandbox.data}' -mindepth 1 2>/dev/null | wc -l)"
        note "controllers $(grep -l 'controller[.]mjs' /proc/[0-9]*/cmdline 2>/dev/null | wc -l)"
      }
      on start look`;
    await model.deployRecorder("probe", script, "--to", "0");
    await model.wait();
    const [first, second] = [await localMachine(model, "0"), await localMachine(model, "1")];
    expect((await first.news())["probe/0"].slice(-4)).toEqual(["service active", "homes 0", "data 0", "controllers 0"]);
    expect([await first.path(file), await second.path(file), file].map(existsSync)).toEqual([true, false, false]);
    expect(host()).toEqual(before);
  });

  test.runIf(existsSync("/usr/bin/apt-get"))("can install a package and start its service", async () => {
    const model = await suite.addModel();
    // The package is made on the spot, so that the test needs no mirror.
    const script = `
      package() {
        mkdir -p /tmp/probe/DEBIAN /tmp/probe/etc/systemd/system
        printf '%s\\n' 'Package: grigri-probe' 'Version: 1' 'Architecture: all' 'Description: none' >/tmp/probe/DEBIAN/control
        printf '%s\\n' '[Service]' 'ExecStart=/bin/sleep infinity' >/tmp/probe/etc/systemd/system/grigri-probe.service
        dpkg-deb --build /tmp/probe /tmp/probe.deb
        apt-get install -y /tmp/probe.deb
        systemctl start grigri-probe
        note "service $(systemctl is-active grigri-probe)"
      }
      on install package`;
    await model.deployRecorder("probe", script);
    await model.wait();
    expect(await (await localMachine(model, "0")).journal()).toContain("probe/0 service active");
    expect(existsSync("/etc/systemd/system/grigri-probe.service")).toBe(false);
    expect(readFileSync("/var/lib/dpkg/status", "utf8")).not.toContain("grigri-probe");
  });
});
