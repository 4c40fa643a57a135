/** The command line on hosts with a real sshd. Each test must leave them as they were found. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { http } from "../e2e/harness/http.ts";
import { exampleBundle, Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { deployWithStores } from "../e2e/harness/storing-charm.ts";
import { until } from "../e2e/harness/until.ts";
import { authorize } from "./hypervisor/metal.ts";
import { Site } from "./metal-manual-site.ts";

const names = ["head", "one", "two", "three", "four"];
const asFound: Record<string, string> = {};
let site: Site;
let sandbox: Sandbox;

beforeAll(async () => {
  site = await Site.start(...names);
  const { head, one, two } = site.addresses;
  // "two" admits SSH only at another port, and only from "one".
  await site.on(
    "two",
    `printf 'Port 2222\\nAllowUsers *@${one}\\n' >/etc/ssh/sshd_config.d/lab.conf; systemctl restart ssh
    echo 'echo a greeting' | cat - ~ubuntu/.bashrc >/tmp/rc; cat /tmp/rc >~ubuntu/.bashrc`,
  );
  await site.on("head", authorize("root", site.newKey("root key %d")));
  await site.on(
    "one",
    `${authorize("careful", site.newKey("careful key %d"))}
    echo 'careful:open sesame' | chpasswd; echo 'careful ALL=(ALL) ALL' >/etc/sudoers.d/careful`,
  );
  site.configure(`
Host boss
  HostName ${head}
  User root
  IdentityFile "${site.folder}/root key %%d"
Host behind
  HostName ${two}
  Port 2222
  User ubuntu
  ProxyJump ubuntu@${one}
  RemoteCommand tmux attach
  RequestTTY force
Host stranger
  HostName ${one}
  HostKeyAlias stranger`);
  for (const name of names) asFound[name] = await site.traces(name);
});
afterAll(() => site?.close());

beforeEach(() => {
  sandbox = new Sandbox(site.env);
});
afterEach(() => sandbox.close());

/** An agent that has uninstalled itself takes a moment to end. */
async function expectAsFound(...hosts: string[]): Promise<void> {
  for (const name of hosts) await expect.poll(() => site.traces(name), { timeout: 20_000 }).toBe(asFound[name]);
}

async function refused(args: string[], ...words: (string | RegExp)[]): Promise<void> {
  const { status, stderr } = await sandbox.attempt(args);
  for (const each of words) expect(stderr).toMatch(each);
  expect(status).toBe(1);
}

/** Does not wait for the command. */
function start(args: string[], terminal = false) {
  const env = { ...process.env, ...site.env, GRIGRI_DATA: sandbox.data };
  const command = [process.execPath, "bin/grigri", ...args];
  const child = terminal
    ? spawn("script", ["-qec", command.map((word) => `'${word}'`).join(" "), "/dev/null"], { env })
    : spawn(process.execPath, command.slice(1), { env });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const ended = once(child, "close").then(([status]) => ({ status, output }));
  return { child, ended, says: (text: string) => until(text, () => output.includes(text)) };
}

test("the example goes active on SSH hosts, which removal and teardown leave as they were", async () => {
  const guest = site.newKey("guest").trim();
  const settings = [`authorized-keys=${guest}`, "apt-http-proxy=http://192.0.2.1:3128"].map(
    (it) => `--model-default=${it}`,
  );
  await sandbox.run("bootstrap", "manual/boss", "ctl", "--default-model", "shop", ...settings);
  const model = new Model(sandbox, "shop");
  const key = ["--private-key", `${site.folder}/careful key %d`];
  const careful = start(["add-machine", `ssh:${site.login("one", "careful")}`, ...key], true);
  await careful.says("Password for sudo");
  careful.child.stdin.write("open sesame\n");
  const { status, output } = await careful.ended;
  expect({ status, output }).toMatchObject({ status: 0, output: expect.not.stringContaining("sesame") });
  const others = ["behind", site.login("three"), `//${site.login("four")}:22`];
  await Promise.all(others.map((destination) => model.run("add-machine", `ssh:${destination}`)));
  await refused(["add-machine", "ssh:boss"], "already belongs to a grigri controller");

  await model.run("deploy", exampleBundle);
  await model.wait("--status", "active");
  const { "open-ports": [port = ""] = [], "public-address": address } = await model.unit("proxy/0");
  const url = `http://${address}:${Number.parseInt(port, 10)}/kv/colour`;
  await http(url, "green");
  expect(JSON.parse((await http(url)).text).value).toBe("green");
  expect(await site.on("one", "cat ~ubuntu/.ssh/authorized_keys")).toContain(guest.split(" ")[1]);
  const options = [`UserKnownHostsFile=${site.folder}/known_hosts`, "BatchMode=yes", "IdentitiesOnly=yes"];
  const asVisitor = ["-F", "none", "-i", `${site.folder}/visitor`, ...options.flatMap((option) => ["-o", option])];
  const logIn = () => promisify(execFile)("ssh", [...asVisitor, site.login("one"), "whoami"]).catch((error) => error);
  await model.run("add-ssh-key", `${site.newKey("visitor").split(" ", 2).join(" ")} visitor`);
  await until("the added key to log in", async () => (await logIn()).stdout === "ubuntu\n");
  const visitor = ["-i", `${site.folder}/visitor`];
  const { machines } = await model.status();
  const behind = Object.keys(machines).find((id) => machines[id]?.hostname === "two");
  const asRoot = await sandbox.attempt(["ssh", "root@0", "true"]);
  expect(asRoot).toMatchObject({ status: 255, stderr: expect.stringContaining("cannot log in to machine 0") });
  const typed = await sandbox.attempt(["ssh", "0", ...visitor, "whoami; cat; exit 7"], "typed");
  expect(typed).toMatchObject({ status: 7, stdout: "ubuntu\ntyped", stderr: "" });
  expect((await model.run("ssh", "--pty", `${behind}`, "tty")).stdout).toContain("/dev/pts/");
  await model.run("scp", "--proxy", sandbox.write("a b", "sent"), "0:/tmp/c $d");
  expect(await site.on("one", "cat '/tmp/c $d'")).toBe("sent");
  // With no .pub file, the agent cannot report the new key.
  await site.on(
    "one",
    `cd /etc/ssh; ssh-keygen -q -t ed25519 -N '' -f other; rm other.pub
    echo HostKey /etc/ssh/other >sshd_config.d/other.conf; systemctl restart ssh`,
  );
  expect((await model.attempt("ssh", "0", "true")).stderr).toContain("host key is not one that its agent reported");
  await model.run("ssh", "--no-host-key-checks", "0", "true");
  await site.on("one", "cd /etc/ssh; ssh-keygen -y -f other >other.pub");
  await until("the new host key to be reported", async () => (await model.attempt("ssh", "0", "true")).status === 0);
  await site.on("one", "cd /etc/ssh; rm other* sshd_config.d/other.conf '/tmp/c $d'; systemctl restart ssh");
  await model.run("remove-ssh-key", "visitor");
  await until("the removed key to be refused", async () => /Permission denied/.test((await logIn()).stderr));
  const { token } = JSON.parse(await site.on("one", "cat /var/lib/juju/seed.json"));
  expect(await site.on("one", "journalctl --no-pager")).not.toMatch(new RegExp(`${token}|sesame`));

  const [onFirst = ""] = Object.entries(await model.units()).find(([, { machine }]) => machine === "0") ?? [];
  await model.settle("remove-unit", onFirst);
  // The controller is away when the agent finishes, and so has to ask again.
  await site.on(
    "one",
    "sed -i '/^remove_files$/i : >/tmp/held; while [ -e /tmp/held ]; do sleep 0.1; done' /usr/sbin/remove-grigri-services",
  );
  await model.run("remove-machine", "0");
  await until("the uninstall to begin", () => site.on("one", "ls /tmp/held"));
  await site.on("head", "systemctl stop grigri-controller");
  await until("the uninstall to end", () =>
    site.on("one", "rm -f /tmp/held; [ ! -e /var/lib/grigri-host ] && echo yes"),
  );
  expect(await site.on("one", "ls -d /var/lib/juju /var/log/juju 2>&-; pgrep -cf 'agent[.]mjs'")).toBe("1");
  await site.on("head", "systemctl start grigri-controller");
  await until("the machine to go", async () => !(await model.status()).machines[0]);
  await expectAsFound("one");
  await sandbox.run("destroy-controller", "ctl", "--destroy-all-models", "--no-prompt");
  await expectAsFound(...names);
});

test("hosts that will not do are refused, a failed add leaves nothing, and kill-controller sweeps by SSH", async () => {
  const one = `ssh:${site.login("one")}`;
  await site.on("head", ": >/etc/systemd/system/jujud-machine-3.service");
  await refused(["bootstrap", `manual/${site.login("head")}`, "ctl"], "runs Juju's agent");
  await site.on("head", "rm /etc/systemd/system/jujud-machine-3.service");
  await expectAsFound("head");

  const clouds = { rack: { type: "manual", endpoint: site.login("head") } };
  await sandbox.run("add-cloud", "rack", "--client", "--file", sandbox.write("c.yaml", JSON.stringify({ clouds })));
  await sandbox.run("bootstrap", "rack", "ctl", "--default-model", "shop");
  const model = new Model(sandbox, "shop");
  const leavesNothing = async () => {
    expect((await model.status()).machines).toEqual({});
    await expectAsFound("one");
  };

  await site.on("one", "mkdir -p /var/lib/juju/agents/machine-3; : >/var/lib/juju/agents/machine-3/agent.conf");
  await Promise.all([
    refused(["add-machine", one], "runs Juju's agent", "agent.conf"),
    refused(["add-machine", "ssh:ubuntu@stranger"], "host key is not known yet"),
    refused(["add-machine", `ssh:${site.login("one", "nobody")}`], "Permission denied", "authorized_keys"),
    refused(["add-machine", `${one}:2222`], "Connection refused", `ssh://${site.login("one")}:2222`),
    refused(
      ["add-machine", `ssh:${site.login("one", "careful")}`, "--private-key", `${site.folder}/careful key %d`],
      "needs a password, and there is no terminal",
    ),
  ]);
  await site.on("one", "rm -r /var/lib/juju");

  await site.on("one", `ip route add prohibit ${site.addresses.head}`);
  await refused(["add-machine", one], `cannot fetch the agent from the controller at ${site.addresses.head}:17070`);
  await leavesNothing();

  // Held back like this, the agent neither arrives nor fails.
  const hold = "/run/systemd/system/grigri-agent.service.d";
  await site.on(
    "one",
    `ip route delete prohibit ${site.addresses.head}
    mkdir ${hold}; printf '[Service]\\nExecStartPre=/bin/sleep 600\\nTimeoutStartSec=infinity\\n' >${hold}/hold.conf`,
  );
  const interrupted = start(["add-machine", one]);
  await interrupted.says("Waiting for the agent");
  interrupted.child.kill("SIGINT");
  expect(await interrupted.ended).toMatchObject({ output: expect.stringContaining("was interrupted") });
  await leavesNothing();

  const killed = start(["add-machine", one]);
  await killed.says("Waiting for the agent");
  killed.child.kill("SIGKILL");
  await site.on("one", `rm -r ${hold}`);
  await Promise.all([model.run("add-machine", one), model.run("add-machine", "ssh:behind")]);
  expect(Object.keys((await model.status()).machines)).toEqual(["2", "3"]);

  const stores = Object.fromEntries(
    ["rootfs", "tmpfs"].map((pool) => [pool, { type: "filesystem", location: `/srv/on ${pool}` }]),
  );
  const script = "setsid sleep 600 >/dev/null 2>&1 &";
  await deployWithStores(model, "keeper", { stores, script }, "--to=2", "--storage=tmpfs=tmpfs,1M");
  await model.wait();
  expect(await site.traces("one")).toMatch(/on\\x20rootfs.*sleep 600/s);

  await sandbox.run("kill-controller", "ctl", "--no-prompt", "--timeout", "0");
  await expectAsFound(...names);
});
