import { expect, test } from "vitest";
import { parse } from "yaml";
import { sampleKey } from "../base/authorized-keys.fixture.ts";
import { userData } from "../clouds/user-data.ts";
import {
  checkInherited,
  cloudSettings,
  layered,
  parseModelConfig,
  proxyVariablesOf,
  unusedOn,
} from "./model-config.ts";

const read = (given) => parseModelConfig(given).config;
const restricted = `from="10.0.0.1",command="echo \\"a b\\"" ${sampleKey("b")}`;

test.each([
  [
    "authorized-keys",
    `# mine\r\n${sampleKey("a")}\r\n\n  ${sampleKey("a", "again")}\n${restricted}`,
    `${sampleKey("a")}\n${restricted}`,
  ],
  ["authorized-keys", `No-Pty ${sampleKey("a")}`.replaceAll(" ", "\u00a0"), `No-Pty ${sampleKey("a")}`],
  ["no-proxy", "localhost, .lab 10.0.0.0/8,,fd00::/8", "localhost,.lab,10.0.0.0/8,fd00::/8"],
  ["http-proxy", "squid:3128", "squid:3128"],
  ["ssl-hostname-verification", "no", false],
])("reads %s", (key, text, value) => {
  expect(read({ [key]: text })).toEqual({ [key]: value });
});

test.each([
  ["authorized-keys", `${sampleKey("a")}\n${sampleKey("b", "").slice(0, -4)}`, "line 2 is not a public SSH key"],
  ["authorized-keys", sampleKey("a").replace("ed25519", "rsa"), "not a public SSH key"],
  ["authorized-keys", `${sampleKey("a")}\x1b[2J`, "not a public SSH key"],
  ["authorized-keys", `db.example ${sampleKey("a")}`, "not a public SSH key"],
  ["authorized-keys", `from=10.0.0.1 ${sampleKey("a")}`, "not a public SSH key"],
  ["authorized-keys", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2", "private SSH key"],
  ["apt-http-proxy", 'http://u:hunter2@proxy"; Dir "/x', "not a URL"],
  ["apt-mirror", "mirror.lab/ubuntu", "not a URL"],
  ["no-proxy", "10.0.0.0/33", '"10.0.0.0/33"'],
  ["default-series", "jamy", "unknown series"],
  ["cloudinit-userdata", "password: hunter2: x\n\tb", "cannot read cloudinit-userdata"],
  ["cloudinit-userdata", "postruncmd: echo hunter2", "cannot read cloudinit-userdata"],
  ["cloudinit-userdata", "#!/bin/sh\necho", "not a script"],
  ["cloudinit-userdata", `a: ${"x".repeat(40_000)}`, "larger than 32 KiB"],
])("refuses a bad %s by name, and repeats no secret (%#)", (key, text, message) => {
  let error: Error;
  try {
    read({ [key]: text });
  } catch (thrown) {
    error = thrown;
  }
  expect(error.message).toContain(message);
  expect(error.message).toContain(key);
  expect(JSON.stringify(error)).not.toContain("hunter2");
});

test("default-series sets default-base, and goes when that changes", () => {
  const jammy = read({ "default-series": "jammy" });
  expect(layered(jammy)).toEqual({ "default-series": "jammy", "default-base": "ubuntu@22.04" });
  expect(layered(jammy, read({ "default-base": "debian@12" }))).toEqual({ "default-base": "debian@12" });
  expect(() => read({ "default-series": "jammy", "default-base": "debian@12" })).toThrow("differ");
});

test("grigri's own requests prefer the juju- proxies, each family with its own exceptions", () => {
  const legacy = { "http-proxy": "old:1", "no-proxy": ".old" };
  expect(proxyVariablesOf({ "no-proxy": ".old" })).toBeUndefined();
  expect(proxyVariablesOf(legacy)).toEqual({ http_proxy: "http://old:1", https_proxy: "", no_proxy: ".old" });
  expect(proxyVariablesOf({ ...legacy, "juju-https-proxy": "http://new:2", "juju-no-proxy": ".new" })).toEqual({
    http_proxy: "",
    https_proxy: "http://new:2",
    no_proxy: ".new",
  });
});

test.each([
  ["local", { isolated: false }, ["apt-mirror", "cloudinit-userdata", "image-stream", "ssl-hostname-verification"]],
  ["lxd", { isolated: true }, ["ssl-hostname-verification"]],
  ["maas", { isolated: true, machines: "named" }, ["image-stream"]],
  [
    "manual",
    { isolated: true, machines: "given" },
    ["cloudinit-userdata", "image-stream", "ssl-hostname-verification"],
  ],
])("names what %s has no use for", (type, facts, unused) => {
  const keys = ["http-proxy", "apt-mirror", "cloudinit-userdata", "image-stream", "ssl-hostname-verification"];
  expect(unusedOn({ name: "c", type, facts }, keys)).toEqual(
    unused.map((key) => expect.stringContaining(`${key} has no effect on cloud "c"`)),
  );
});

test("a cloud's definition has its values checked, and its idle keys named", () => {
  const check = (config) => checkInherited({ config }, ["pool"]);
  expect(check({ pool: "a", "image-stream": "daily", "agent-stream": "devel", "http-proxi": "p" })).toEqual([
    `"agent-stream" in the cloud's config has no effect`,
    `"http-proxi" in the cloud's config has no effect; did you mean "http-proxy"?`,
  ]);
  expect(() => check({ "apt-mirror": "nonsense" })).toThrow("cannot set apt-mirror");
});

test("cloudinit-userdata joins the boot script, and its values keep their spelling", () => {
  const additions = `#cloud-config
postruncmd: [[touch, /last]]
preruncmd: ["echo 'first'"]
bootcmd: [echo early]
write_files:
  - { path: /etc/x, permissions: '0644', content: "a\\nb\\n", append: yes }
`;
  const text = userData("script", cloudSettings(read({ "cloudinit-userdata": additions })));
  expect(text).toMatch(/^#cloud-config\n/);
  expect(parse(text, { version: "1.1" })).toEqual({
    bootcmd: [parse(userData("script")).bootcmd[0], "echo early"],
    runcmd: ["echo 'first'", ["touch", "/last"]],
    write_files: [{ path: "/etc/x", permissions: "0644", content: "a\nb\n", append: true }],
  });
});
