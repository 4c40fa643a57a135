import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { describeRule } from "../../base/firewall.ts";
import { parseConstraints } from "../../charm/constraints.ts";
import { readGroupMark, readMark, writeMark } from "../mark-text.ts";
import { checkOpenStackCredential, keystoneUrl, loginRequest } from "./credentials.ts";
import { chooseFlavor } from "./flavors.ts";
import { imageForBase } from "./images.ts";
import { readNote, writeNote } from "./notes.ts";
import { toFields, toRule } from "./rules.ts";

const flavor = (name, vcpus, ram, disk) => ({ id: `id-${name}`, name, vcpus, ram, disk });
const flavors = [
  flavor("large", 4, 8192, 80),
  flavor("diskless", 1, 1024, 0),
  flavor("tiny", 1, 512, 5),
  flavor("small", 1, 2048, 20),
  { ...flavor("retired", 2, 2048, 20), "OS-FLV-DISABLED:disabled": true },
];

test.each([
  ["", {}, "small"],
  ["mem=256M", {}, "tiny"],
  ["cores=2", {}, "large"],
  ["root-disk=20.5G", {}, "large"],
  ["", { min_disk: 40 }, "large"],
  ["instance-type=diskless", {}, "diskless"],
  ["instance-type=id-tiny", {}, "tiny"],
])("the flavor for %j and image %j is %s", (constraints, image, name) => {
  expect(chooseFlavor(flavors, parseConstraints(constraints), image).name).toBe(name);
});

test.each([
  ["mem=16G", "no flavor has mem=16384M"],
  ["cores=2 mem=4G root-disk=100G", "no flavor has root-disk=100G"],
  ["instance-type=small cores=2", 'flavor "small" lacks cores=2'],
  ["instance-type=retired", 'flavor "retired" not found'],
])("there is no flavor for %s", (constraints, message) => {
  expect(() => chooseFlavor(flavors, parseConstraints(constraints), {})).toThrow(message);
});

const image = (name, change = {}) => ({
  id: name,
  name,
  status: "active",
  visibility: "public",
  created_at: "2024",
  ...change,
});
const labelled = { os_distro: "ubuntu", os_version: "24.04" };
const choose = (...images) =>
  imageForBase(images, { base: "ubuntu@24.04", architecture: "amd64", usual: "amd64", project: "p" }).id;

test.each([
  image("Ubuntu 24.04 LTS"),
  image("ubuntu-24.04.1-x86_64", { visibility: "private", owner: "p" }),
  image("auto-sync/ubuntu-noble-24.04-amd64-server-20240821-disk1.img"),
  image("anything", { ...labelled, architecture: "x86_64" }),
])("$name is an image for ubuntu@24.04", (candidate) => {
  expect(choose(candidate)).toBe(candidate.id);
});

test.each([
  image("ubuntu-24.04-kubernetes"),
  image("ubuntu-24.04-arm64"),
  image("labelled-ubuntu-arm64", labelled),
  image("Ubuntu 24.10"),
  image("for another processor", { ...labelled, architecture: "aarch64" }),
  image("a snapshot", { ...labelled, instance_uuid: "s" }),
  image("a snapshot of volumes", { ...labelled, block_device_mapping: "[]" }),
  image("an installer", { ...labelled, disk_format: "iso" }),
  image("for another processor, in Nova's newer words", { ...labelled, hw_architecture: "aarch64" }),
  image("a stranger's", { ...labelled, visibility: "shared", owner: "q" }),
  image("not uploaded", { ...labelled, status: "queued" }),
])("$name is not", (candidate) => {
  expect(() => choose(candidate)).toThrow("no amd64 image for ubuntu@24.04");
});

test("labels count before names, a plain name before another, and then the newest", () => {
  const at = (year, name, change) => image(name, { ...change, id: `${year}`, created_at: `${year}` });
  const plain = [2024, 2025].map((year) => at(year, "ubuntu-24.04", labelled));
  expect(choose(at(2027, "ubuntu-24.04"), at(2026, "ubuntu-24.04-gpu", labelled), ...plain)).toBe("2025");
});

const fields = { security_group_id: "g", direction: "ingress", ethertype: "IPv4", protocol: null };

test.each([
  [
    { protocol: "6", port_range_min: 80, port_range_max: 80, remote_ip_prefix: "0.0.0.0/0" },
    "IPv4 tcp 80 from anywhere",
  ],
  [{ protocol: "UDP", port_range_min: 1, port_range_max: 65535, remote_ip_prefix: "" }, "IPv4 udp from anywhere"],
  [{ protocol: "any", port_range_min: 0, port_range_max: 65535 }, "IPv4 any from anywhere"],
  [{ protocol: "vrrp", remote_ip_prefix: "10.1.2.3/8" }, "IPv4 112 from 10.0.0.0/8"],
  [{ protocol: "icmpv6", ethertype: "IPv6", remote_group_id: "g" }, "IPv6 icmp from members"],
  [{ protocol: 1, port_range_min: 3, port_range_max: 4, remote_group_id: "h" }, "IPv4 icmp 3-4 from group h"],
  [{ remote_address_group_id: "a" }, "IPv4 any from group a"],
])("the rule %j has one spelling", (change, text) => {
  const rule = toRule({ ...fields, ...change });
  expect(describeRule(rule)).toBe(`ingress ${text}`);
  expect(toRule(toFields(rule, "g"))).toEqual(rule);
});

test.each(["", "group ", "everyone"])("a rule for %j is refused, since Neutron might take it for anyone", (remote) => {
  expect(() => toFields({ ...toRule(fields), remote }, "g")).toThrow("no network or group");
});

test("the longest mark fits, any text comes back, and one kind is not taken for another", () => {
  const uuid = crypto.randomUUID();
  const mark = { version: 1, controller: uuid, model: uuid, machine: "99999", attempt: "abcdef12", role: "controller" };
  for (const name of ["n".repeat(63), "a b=c&d+é%/"])
    expect(readMark(writeMark({ ...mark, name }))).toEqual({ ...mark, name });
  expect(readGroupMark(writeMark({ ...mark, name: "n" }))).toBeNull();
  expect(() => writeMark({ ...mark, name: "n".repeat(200) })).toThrow("255 characters");
});

test("a note comes back whole or not at all, and has a limit", () => {
  const [long, short] = [`é${randomBytes(9000).toString("base64")}`, "short"];
  expect(readNote(writeNote(long))).toBe(long);
  expect(readNote({ ...writeNote(long), ...writeNote(short) })).toBe(short);
  expect(readNote({ ...writeNote(long), "grigri-note-3": "changed" })).toBeUndefined();
  expect(() => writeNote(randomBytes(20_000).toString("base64"))).toThrow("does not fit");
});

test.each(["", "/", "/v3", "/v3/", "/v2.0", "/v3/auth/tokens"])("Keystone is found from .../identity%s", (end) => {
  expect(keystoneUrl(`https://example.com/identity${end}`)).toBe("https://example.com/identity/v3");
});

const userpass = { "auth-type": "userpass", username: "ann", password: "x", "tenant-name": "shop" };

test.each([
  [{}, { id: "default" }, { name: "shop", domain: { id: "default" } }],
  [{ "user-domain-name": "corp" }, { name: "corp" }, { name: "shop", domain: { name: "corp" } }],
  [{ "domain-name": "corp", "project-domain-id": "d" }, { name: "corp" }, { name: "shop", domain: { id: "d" } }],
  [{ "tenant-id": "p" }, { id: "default" }, { id: "p" }],
])("a login with %j", (change, domain, project) => {
  const { identity, scope } = loginRequest({ ...userpass, ...change }).auth;
  expect([identity.password.user.domain, scope.project]).toEqual([domain, project]);
});

test.each([
  [{ ...userpass, "tenant-name": "" }, "lacks tenant-name or tenant-id"],
  [{ ...userpass, "project-name": "shop" }, 'cannot have "project-name"'],
  [{ ...userpass, version: "2" }, "only version 3"],
  [{ "auth-type": "access-key" }, 'cannot have auth-type "access-key"'],
  [{ "auth-type": "application-credential", "application-credential-name": "ci" }, "lacks username, application-"],
])("the credential %j is refused", (credential, message) => {
  expect(() => checkOpenStackCredential(credential)).toThrow(message);
});
