/** Runs the real scripts under a folder, with a stand-in for systemctl and one for the controller. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { bootScript } from "./boot-script.ts";
import { createCertificates, localNames, newSuccessor, renewal } from "./certificates.ts";

const isLinux = process.platform === "linux";
if (!isLinux) console.warn("Not running the boot script's tests: it is written for Linux.");

const folder = mkdtempSync(join(tmpdir(), "grigri-boot-"));
const certify = (name) => createCertificates(join(folder, name), name, localNames("controller"), Date.now());
const [ours, another] = [await certify("ours"), await certify("another")];
const sha256 = (content) => createHash("sha256").update(content).digest("hex");
const files = { node: '#!/bin/sh\necho "ran $*"\n', agent: "the agent" };
const runtime = { node: sha256(files.node), agent: sha256(files.agent) };
const seed = {
  model: "m",
  machine: "3",
  token: "the-token",
  caCert: ours.authority.cert,
  odd: "it's $(not) `run` \\n",
};
const which = (program) =>
  program === "python3"
    ? execFileSync(program, ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim()
    : execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

let root: string;
let requests: string[];
const at = (path) => join(root, path);

beforeEach(() => {
  [root, requests] = [mkdtempSync(join(folder, "root-")), []];
  mkdirSync(at("bin"));
  writeFileSync(at("bin/systemctl"), `#!/bin/sh\necho "$*" >>${at("calls")}\n`, { mode: 0o755 });
  offer("mkdir", "mv", "ln", "cmp", "chmod", "sleep", "sha256sum");
});
afterAll(() => rmSync(folder, { recursive: true }));

function offer(...programs) {
  for (const program of programs) symlinkSync(which(program), at(`bin/${program}`));
}

async function controller(certificates, alter = (content) => content) {
  const server = createServer(certificates.server, ({ url, headers }, response) => {
    const name = Object.keys(runtime).find((each) => url === `/runtime/${runtime[each]}`);
    requests.push(`${name} for ${atob(headers.authorization.slice("Basic ".length))}`);
    response.end(alter(files[name]));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `127.0.0.1:${server.address().port}`;
}

const script = (addresses) =>
  bootScript({ ...seed, addresses }, runtime, { serverName: "controller", route: "/runtime/" }, root);
const boot = (input) => spawnSync("/bin/sh", { input, env: { PATH: at("bin") } }).status;

function launch() {
  const child = spawn("/bin/sh", [at("var/lib/juju/launch-agent")], { env: { PATH: at("bin") }, stdio: "pipe" });
  onTestFinished(() => void child.kill());
  return text(child.stdout);
}

describe.runIf(isLinux)("the boot script", () => {
  const written = ["seed.json", "launch-agent", "runtime/ca.pem"].map((file) => `var/lib/juju/${file}`);
  const unit = "etc/systemd/system/multi-user.target.wants/grigri-agent.service";
  const contents = () => [...written, unit].map((file) => readFileSync(at(file), "utf8"));

  test("writes the seed as it is, keeps the secrets private, and does not wait for the service", () => {
    expect([boot(script([])), boot(script([]))]).toEqual([0, 0]);
    expect(JSON.parse(contents()[0])).toEqual({ ...seed, addresses: [] });
    expect(written.map((file) => statSync(at(file)).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
    expect(readFileSync(at("calls"), "utf8")).toBe("start --no-block grigri-agent.service\n".repeat(2));
  });

  test("mends files that a power cut tore, and does nothing if it is itself cut short", () => {
    boot(script([]));
    const whole = contents();
    for (const file of [...written, unit]) writeFileSync(at(file), "\0\0");
    expect(boot(script([]).slice(0, -3))).not.toBe(0);
    expect(contents()[0]).toBe("\0\0");
    boot(script([]));
    expect(contents()).toEqual(whole);
    expect(readFileSync(at("calls"), "utf8")).toContain("daemon-reload");
  });

  test.each(["curl", "python3"])("fetches with %s, from our controller only, until the hashes match", async (tool) => {
    offer(tool);
    const spoilFirst = (content) => (requests.length === 1 ? content.slice(1) : content);
    boot(script([await controller(another), await controller(ours, spoilFirst)]));
    const ran = `ran ${root}/var/lib/juju/runtime/agent.mjs --root ${root}/\n`;
    expect(await launch()).toBe(ran);
    writeFileSync(at("var/lib/juju/runtime/node"), "torn");
    expect([await launch(), await launch()]).toEqual([ran, ran]);
    expect(requests).toEqual(["agent", "agent", "node", "node"].map((name) => `${name} for machine-3@m:the-token`));
  });

  test.each(["curl", "python3"])(
    "with %s, follows a rotation, and then trusts what its agent has learnt",
    async (tool) => {
      offer(tool);
      const { link, ...authority } = await newSuccessor(ours.authority, "next", Date.now());
      const rotated = (links) => renewal(ours, localNames("controller"), Date.now(), { authority, links });
      boot(script([await controller(await rotated(link))]));
      expect(await launch()).toContain("ran");

      writeFileSync(at("var/lib/juju/controller-ca-1.pem"), authority.cert);
      writeFileSync(at("var/lib/juju/runtime/node"), "torn");
      boot(script([await controller(ours), await controller(await rotated(""))]));
      requests = [];
      expect(await launch()).toContain("ran");
      expect(requests).toHaveLength(1);
    },
  );
});
