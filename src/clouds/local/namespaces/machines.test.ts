import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { uptime } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { eventually, hasNamespaces, image, LocalRig, run } from "../../../../test/contract/local-rig.ts";
import { endProcess, isRunning } from "../../../host/processes.ts";
import type { InstanceRef } from "../../cloud.ts";
import { hasProgram } from "../host.ts";

const tcp = (port: number) => ({ protocol: "tcp", from: port, to: port }) as const;
const portOf = (publication?: { address: string }) => Number(publication?.address.split(":")[1]);

describe.runIf(hasNamespaces)("a namespace machine", () => {
  let rig: LocalRig;
  let secrets: string;

  beforeEach(() => {
    secrets = mkdtempSync(`/var/${image ? "tmp" : "lib"}/grigri-test-`);
    mkdirSync(join(secrets, "hidden"));
    writeFileSync(join(secrets, "shown"), "host");
    rig = new LocalRig("namespaces", [join(secrets, "hidden")]);
  });
  afterEach(async () => {
    rmSync(secrets, { recursive: true });
    await rig.tearDown();
  });

  /** Enables a service that echoes on TCP and UDP, the latter with the machine's name. */
  async function serveEcho(ref: InstanceRef, port: number): Promise<void> {
    await rig.inside(
      ref,
      `cat >/srv/echo.cjs <<'END'
const udp = require("dgram").createSocket("udp4", (data, from) =>
  udp.send(require("os").hostname() + " " + data, from.port, from.address));
udp.bind(${port}, () => require("net").createServer((s) => s.on("error", () => {}).pipe(s)).listen(${port}));
END
printf '[Service]\\nExecStart=/run/grigri/node /srv/echo.cjs\\n[Install]\\nWantedBy=multi-user.target\\n' \\
  >/etc/systemd/system/echo.service
systemctl enable --now echo`,
    );
    await eventually(() => reach(ref, "127.0.0.1", port));
  }

  function reach(from: InstanceRef, address: string, port: number): Promise<string> {
    return rig.inside(from, `timeout 5 bash -c ': </dev/tcp/${address}/${port}'`);
  }

  async function echo(socket: Socket, text: string): Promise<string> {
    socket.write(text);
    return `${(await once(socket, "data"))[0]}`;
  }

  test.runIf(!image)("sees the host's system but nothing private, and changes nothing there", async () => {
    const host = async () => [
      readFileSync("/proc/self/mountinfo", "utf8"),
      (await run("ip", ["-brief", "link"])).stdout,
      ...["/etc/hostname", "/etc/hosts", "/etc/resolv.conf"].map((file) => readFileSync(file, "utf8")),
    ];
    const before = await host();
    const server = createServer((socket) => socket.end("controller"));
    await once(server.listen(join(rig.socketFolder, "api.sock")), "listening");
    onTestFinished(() => void server.close());
    const ref = await rig.boot("a");
    const inside = (script: string) => rig.inside(ref, script);

    expect(await inside("systemctl is-system-running --wait; hostname")).toBe("running\na");
    expect(await inside(`ls ${secrets}; ls /home; ls /root; ls /var/tmp`)).toBe("shown");
    expect(await inside("cd /var/lib/juju; ls; stat -c %a seed.json; cat seed.json")).toBe(
      "controller\nseed.json\n600\nseed of a",
    );
    const client = 'require("net").connect("/var/lib/juju/controller/api.sock").pipe(process.stdout)';
    expect(await inside(`/run/grigri/node -e '${client}'`)).toBe("controller");
    for (const path of ["/run/grigri/node", "/var/lib/juju/controller", "/proc/sys/vm/swappiness"]) {
      expect(await inside(`test -w ${path} || echo read-only`), path).toBe("read-only");
    }

    await inside(`echo machine >${secrets}/shown; touch ${secrets}/new`);
    expect(readFileSync(join(secrets, "shown"), "utf8")).toBe("host");
    expect(existsSync(join(secrets, "new"))).toBe(false);
    expect(await host()).toEqual(before);
  });

  test("restarts a killed agent in the same boot, and leaves its daemons running", async () => {
    const ref = await rig.boot("a");
    await rig.inside(ref, "cd /var/lib/juju; echo 'rm hook; sleep 600 & echo $! >pid' >hook");
    for (let start = 1; start <= 7; start++) {
      await rig.inside(ref, `kill -9 ${(await rig.agentStart(ref, start)).pid}`);
      if (start === 1) await eventually(() => rig.inside(ref, "test -s /var/lib/juju/pid"));
    }
    expect((await rig.agentStart(ref, 8)).boot).toBe((await rig.agentStart(ref, 1)).boot);
    expect(await rig.inside(ref, "cat /proc/$(cat /var/lib/juju/pid)/comm")).toBe("sleep");
  });

  test("shares port 80 with its neighbour, and gets the network back without a restart", async () => {
    const [a, b] = await Promise.all([rig.boot("a"), rig.boot("b")]);
    await Promise.all([serveEcho(a, 80), serveEcho(b, 80)]);
    const [addressOfA = "", addressOfB = ""] = (await rig.cloud.list("c")).flatMap(({ addresses }) => addresses);
    expect(addressOfA).not.toBe(addressOfB);
    await reach(a, addressOfB, 80);

    const { init } = rig.recorded("run/a");
    for (const part of hasProgram("slirp4netns") ? ["hub", "uplink"] : ["hub"]) {
      await endProcess(rig.recorded("network")[part], "SIGKILL", 60_000);
      expect(await rig.states()).toEqual({ a: "down", b: "down" });
      await Promise.all([rig.cloud.start(a), rig.cloud.start(b)]);
      expect(await rig.states()).toEqual({ a: "running", b: "running" });
      await reach(b, addressOfA, 80);
    }
    expect(isRunning(init)).toBe(true);
  });

  test.runIf(hasProgram("slirp4netns") && !image)(
    "reaches what the host can reach, but not the host's loopback",
    async () => {
      // The "host" is a namespace of our own, so that the traffic goes nowhere else.
      const listen = 'require("net").createServer((s) => s.end()).listen(80, () => console.log("up"))';
      const script = 'ip link set lo up; ip address add 198.51.100.1/32 dev lo; exec "$0" -e "$1"';
      const host = spawn("unshare", ["--net", "sh", "-ec", script, process.execPath, listen]);
      onTestFinished(() => void host.kill());
      await once(host.stdout, "data");
      for (const name of ["a", "b"]) {
        const ref = await rig.create(name);
        await run("nsenter", ["-t", `${host.pid}`, "-n", process.execPath, ...(await rig.driver(name, ["start"]))]);
        await reach(ref, "198.51.100.1", 80);
        await expect(reach(ref, "10.213.0.2", 80)).rejects.toThrow();
      }
    },
  );

  test("relays TCP and UDP, keeps connections and addresses, and ends with the machine", async () => {
    const squatter = createServer();
    await once(squatter.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void squatter.close());
    const { port } = squatter.address() as AddressInfo;
    const ports = [tcp(port), { ...tcp(port), protocol: "udp" } as const];
    const ref = await rig.boot("a");
    await serveEcho(ref, port);
    const published = await rig.cloud.publish(ref, ports, []);
    const [tcpPort, udpPort] = [portOf(published[0]), portOf(published[1])];
    expect(tcpPort).not.toBe(port);

    const payload = randomBytes(16 * 2 ** 20);
    expect((await buffer(connect(tcpPort, "127.0.0.1").end(payload))).equals(payload)).toBe(true);
    const udp = createSocket("udp4");
    onTestFinished(() => void udp.close());
    udp.send("ping", udpPort, "127.0.0.1");
    expect(`${(await once(udp, "message"))[0]}`).toBe("a ping");

    const live = connect(tcpPort, "127.0.0.1").on("error", () => {});
    expect(await echo(live, "before")).toBe("before");
    const [, , extra] = await rig.cloud.publish(ref, [...ports, tcp(17_070)], published);
    expect(portOf(extra)).not.toBe(17_070);
    await rig.cloud.publish(ref, ports, published);
    await expect(once(connect(portOf(extra), "127.0.0.1"), "connect")).rejects.toThrow("ECONNREFUSED");
    expect(await echo(live, "after")).toBe("after");

    await rig.crash(ref);
    await eventually(async () => expect((await rig.processes()).join()).not.toContain("relay.pl"));
    await rig.cloud.start(ref);
    expect(await rig.cloud.publish(ref, ports, [])).toEqual(published);
    await eventually(() => reach(ref, "127.0.0.1", port));
    expect(await buffer(connect(tcpPort, "127.0.0.1").end("again"))).toEqual(Buffer.from("again"));
  });

  test.runIf(!image)("publishes a port under its own number, then a privileged one 8000 higher", async () => {
    const [a, b] = await Promise.all([rig.boot("a"), rig.boot("b")]);
    expect(await rig.cloud.publish(a, [tcp(917)], [])).toMatchObject([{ address: "127.0.0.1:917" }]);
    await rig.cloud.stop(a);
    expect(await rig.cloud.publish(b, [tcp(917)], [])).toMatchObject([{ address: "127.0.0.1:8917" }]);
  });

  test("is down once it has rebooted itself, and then counts its uptime afresh", async () => {
    const ref = await rig.boot("a");
    await rig.inside(ref, "systemd-run sh -c 'until [ -e /run/go ]; do sleep 0.05; done; systemctl reboot'");
    // Signalled from outside, so that no visitor is left in the machine to delay its shutdown.
    writeFileSync(`/proc/${rig.recorded("run/a").init.pid}/root/run/go`, "");
    await eventually(async () => expect(await rig.states()).toEqual({ a: "down" }));
    const before = uptime();
    await rig.cloud.start(ref);
    expect((await rig.agentStart(ref, 2)).boot).not.toBe((await rig.agentStart(ref, 1)).boot);
    const own = Number.parseFloat(await rig.inside(ref, "nsenter --target 1 --time cat /proc/uptime"));
    expect(own).toBeLessThan(uptime() - before + 2);
  });

  test("stops while a user has a shell in it", async () => {
    const ref = await rig.boot("a");
    const shell = rig.inside(ref, "touch /run/visited; sleep 600").catch(() => "ended");
    await eventually(() => rig.inside(ref, "test -e /run/visited"));
    await rig.cloud.stop(ref);
    expect(await shell).toBe("ended");
  });

  test("reports a failed boot in the failing step's words", async () => {
    const ref = await rig.create("a");
    rmSync(rig.socketFolder, { recursive: true });
    const failure = { code: "cloud-failed", detail: expect.stringContaining(rig.socketFolder) };
    await expect(rig.cloud.start(ref)).rejects.toMatchObject(failure);
    expect(await rig.states()).toEqual({ a: "down" });
  });

  test.runIf(!image)("is refused if hiding a folder would take the system with it", async () => {
    const greedy = new LocalRig("namespaces", ["/usr"]);
    onTestFinished(() => greedy.tearDown());
    await expect(greedy.create("a")).rejects.toMatchObject({
      code: "cloud-refused",
      message: expect.stringContaining("cannot hide /usr"),
    });
  });
});
