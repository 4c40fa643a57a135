import { execFileSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sampleKey } from "../../../base/authorized-keys.fixture.ts";
import { keyLimits } from "../../../base/authorized-keys.ts";
import { configureMachine, forgetSettings, noSettings } from "./configure.ts";

const { uid, gid } = userInfo();
const account = (name, home) => `${name}:x:${uid}:${gid}::${home}:/bin/sh\n`;
const keysFile = "home/ubuntu/.ssh/authorized_keys";
const sources = `# deb http://old.test/ubuntu noble main
deb [arch=amd64] http://nova.archive.test/ubuntu/ noble main
deb http://security.ubuntu.com/ubuntu noble-security main
deb http://vendor.test/apt stable main
`;

/** A folder that plays a machine. Its apt-get writes down how it was called, and then runs `apt`. */
function machine(more = {}, apt = "") {
  const root = mkdtempSync(join(tmpdir(), "grigri-settings-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (name, content) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content, { mode: 0o755 });
  };
  const files = {
    "etc/passwd": account("root", "/root") + account("ubuntu", "/home/ubuntu"),
    "etc/apt/sources.list": sources,
    "root/.profile": "",
    "var/lib/juju/seed.json": "",
    "usr/bin/apt-get": `#!/bin/sh\necho "$1" >>${root}/calls\n${apt}\n`,
    ...more,
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const read = (name) => (existsSync(join(root, name)) ? readFileSync(join(root, name), "latin1") : undefined);
  const notes = [];
  const note = (level, message) => notes.push(`${level} ${message}`);
  const configure = (change, booted = true) =>
    configureMachine(root, ["agent"], { ...noSettings, ...change }, { note, booted });
  const snapshot = () =>
    Object.fromEntries(
      readdirSync(root, { recursive: true })
        .filter((name) => !/^(var|calls)/.test(name) && statSync(join(root, name)).isFile())
        .map((name) => [name, read(name)]),
    );
  return { root, write, read, notes, configure, snapshot };
}

describe.runIf(process.platform === "linux")("a machine's settings", () => {
  test("are applied, changed and taken back, and what is someone else's stays", async () => {
    const theirs = Buffer.from(`# caf\xe9\n${sampleKey("a", "theirs")}\n`, "latin1");
    const { root, read, configure, snapshot } = machine({ [keysFile]: theirs });
    const before = snapshot();
    const proxy = "http://me:it's$(x)@proxy.test:3128";
    const proxies = { http: proxy, https: "", ftp: "", none: "localhost,.lab,10.0.0.0/8" };
    await configure({
      authorizedKeys: [sampleKey("a"), sampleKey("b")],
      proxies,
      apt: { ...proxies, mirror: "http://m.test/$&" },
    });

    expect(read(keysFile)).toBe(
      `${before[keysFile]}${sampleKey("a", "grigri:a@laptop")}\n${sampleKey("b", "grigri:b@laptop")}\n`,
    );
    expect(statSync(join(root, keysFile)).mode & 0o777).toBe(0o600);
    const shell = `. ${root}/etc/juju-proxy.conf; printf %s "$HTTP_PROXY $no_proxy"`;
    expect(execFileSync("sh", ["-c", shell], { encoding: "utf8" })).toBe(`${proxy} ${proxies.none}`);
    expect(read("etc/apt/apt.conf.d/95-juju-proxy-settings").split("\n").slice(1)).toEqual([
      `Acquire::http::Proxy "${proxy}";`,
      'Acquire::http::Proxy::localhost "DIRECT";',
      "",
    ]);
    expect(read("etc/apt/sources.list").match(/http\S+/g)).toEqual([
      "http://old.test/ubuntu",
      "http://m.test/$&",
      "http://m.test/$&",
      "http://vendor.test/apt",
    ]);
    expect(read("var/lib/juju/undo-settings")).toBe(`exec 'agent' '--forget-settings' '${root}'\n`);

    const second = { authorizedKeys: [sampleKey("b")], apt: { ...noSettings.apt, mirror: "http://n.test/" } };
    await configure(second);
    await configure(second);
    expect(read(keysFile)).toBe(`${before[keysFile]}${sampleKey("b", "grigri:b@laptop")}\n`);
    expect(read("etc/apt/sources.list").match(/n\.test/g)).toHaveLength(2);
    expect([read("etc/juju-proxy.conf"), read("calls")]).toEqual([undefined, "update\nupdate\n"]);

    await forgetSettings(root);
    expect(snapshot()).toEqual(before);
  });

  test("keep private sources private, and take back even the longest key", async () => {
    const { root, read, configure } = machine({ [keysFile]: "" });
    chmodSync(join(root, "etc/apt/sources.list"), 0o600);
    const authorizedKeys = [sampleKey("a").padEnd(keyLimits.lineLength, "x")];
    await configure({ authorizedKeys, apt: { ...noSettings.apt, mirror: "http://m.test/" } });
    expect(read(keysFile)).toContain("grigri:a@laptopxxx");
    await forgetSettings(root);
    expect([read(keysFile), statSync(join(root, "etc/apt/sources.list")).mode & 0o777]).toEqual([undefined, 0o600]);
  });

  test("that are all empty change nothing, not even a file of the same name", async () => {
    const { configure, snapshot } = machine({ "etc/juju-proxy.conf": "theirs", [keysFile]: "no newline" });
    const before = snapshot();
    await configure({});
    expect(snapshot()).toEqual(before);
  });

  test("give root the keys until there is a user ubuntu, whose links are not followed", async () => {
    const { root, write, read, configure } = machine({ "etc/secret": "root's own" });
    const authorizedKeys = [sampleKey("a")];
    await configure({ authorizedKeys });
    expect(read("root/.ssh/authorized_keys")).toContain("grigri:a@laptop");
    write("home/ubuntu/.profile", "");
    await configure({ authorizedKeys });
    expect([read("root/.ssh/authorized_keys"), read(keysFile)]).toEqual([
      undefined,
      expect.stringContaining("a@laptop"),
    ]);

    rmSync(join(root, keysFile));
    symlinkSync(join(root, "etc/secret"), join(root, keysFile));
    const proxies = { ...noSettings.proxies, ftp: "http://p.test" };
    await expect(configure({ authorizedKeys, proxies })).rejects.toThrow(/cannot apply authorized-keys.*is a link/);
    expect([read("etc/secret"), read("etc/juju-proxy.conf")]).toEqual([
      "root's own",
      expect.stringContaining("ftp_proxy"),
    ]);
  });

  const cloudInit = { "run/cloud-init/result.json": "{}" };
  test.each([
    { name: "a fresh image is upgraded", files: cloudInit, wanted: [null, null], calls: "update\nupgrade\n" },
    { name: "any other machine is left alone", files: {}, wanted: [null, null], calls: undefined },
    { name: "unless that is asked for", files: {}, wanted: [true, false], calls: "update\n" },
    { name: "both can be turned off", files: cloudInit, wanted: [false, false], calls: undefined },
    {
      name: "with no archive there is no upgrade",
      files: cloudInit,
      wanted: [null, null],
      calls: "update\n",
      fails: true,
    },
  ])("$name, and only at its first boot", async ({ files, wanted: [refresh, upgrade], calls, fails }) => {
    const { read, notes, configure } = machine(
      files,
      fails ? "echo 'E: Failed to fetch http://me:pw@a.test'; exit 100" : "",
    );
    await configure({ refresh, upgrade }, false);
    expect(read("calls")).toBeUndefined();
    await configure({ refresh, upgrade });
    await configure({ refresh: true, upgrade: true });
    expect(read("calls")).toBe(calls);
    expect(notes.filter((line) => line.startsWith("WARNING"))).toEqual(
      fails ? [expect.stringContaining("fetch http://me:[hidden]@a.test")] : [],
    );
  });

  test("an archive that never answers is given up", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const { notes, configure } = machine(cloudInit, "exec sleep 600");
    const done = configure({ refresh: null, upgrade: null });
    while (vi.getTimerCount() === 0) await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(10_000);
    await done;
    expect(notes.at(-1)).toContain("no archive answered in 10s");
  });

  test("reach snapd through its socket, the store's assertions first", async () => {
    const { root, configure } = machine({ "run/utmp": "" });
    const asked = [];
    const answer = async (request, response) => {
      const { method, url } = request;
      if (url === "/v2/auth/store/assertions") return response.end("type: store\nstore: abc\n");
      asked.push(`${method} ${url} ${await text(request)}`.trim());
      response.end(
        JSON.stringify(method === "PUT" ? { type: "async", change: "7" } : { type: "sync", result: { ready: true } }),
      );
    };
    const store = createServer(answer).listen(0, "127.0.0.1");
    await once(store, "listening");
    const snap = { ...noSettings.snap, https: "http://p.test", storeUrl: `http://127.0.0.1:${store.address().port}/` };
    await expect(configure({ snap })).rejects.toThrow("the machine has no snapd");
    const snapd = createServer(answer).listen(join(root, "run/snapd.socket"));
    onTestFinished(() => void [store.close(), snapd.close()]);
    await once(snapd, "listening");

    await configure({ snap });
    await configure({ snap });
    await forgetSettings(root);
    await forgetSettings(root);
    expect(asked).toEqual([
      "POST /v2/assertions type: store\nstore: abc",
      'PUT /v2/snaps/system/conf {"proxy.https":"http://p.test","proxy.store":"abc"}',
      "GET /v2/changes/7",
      'PUT /v2/snaps/system/conf {"proxy.https":null,"proxy.store":null}',
      "GET /v2/changes/7",
    ]);
  });
});
