import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Layout } from "../layout.ts";
import { installLxd } from "./install.ts";
import { asHook } from "./turns.ts";

const debian = "ID=debian\n";
const ubuntu = "ID=ubuntu\nID_LIKE=debian\n";
const aptInstall = "apt-get -qy --no-install-recommends install";
const installs = (home) => `case "$*" in *install*lxd*) /bin/mkdir -p ${home}/database;; esac`;
const apt = installs("var/lib/lxd");
const snap = installs("var/snap/lxd/common/lxd");
/** Fails with these words the first time that it is asked to install. */
const atFirst = (words) =>
  `case "$*" in *install*) [ -e failed ] || { : >failed; echo '${words}' >&2; exit 100; };; esac\n`;

/** The stand-ins are the only programs on its path. */
function machine(release, programs) {
  const root = mkdtempSync(join(tmpdir(), "install-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const layout = new Layout(root, "3");
  for (const folder of ["etc", "bin", "run/cloud-init"]) mkdirSync(join(root, folder), { recursive: true });
  mkdirSync(layout.own, { recursive: true });
  writeFileSync(join(root, "etc/os-release"), release);
  writeFileSync(join(root, "calls"), "");
  for (const [name, body] of Object.entries(programs)) {
    const script = `#!/bin/sh\ncd ${root}\necho "${name} $*" >>calls\n${body}\n`;
    writeFileSync(join(root, "bin", name), script, { mode: 0o755 });
  }
  const how = { layout, path: join(root, "bin"), snapChannel: "5.21/stable", note: () => {}, lookEveryMs: 1 };
  const calls = () => readFileSync(join(root, "calls"), "utf8").split("\n").filter(Boolean);
  return { root, calls, install: () => installLxd(how) };
}

const update = "apt-get -q update";
const packages = `${aptInstall} lxd dnsmasq-base nftables zstd`;
const snapInstall = "snap install lxd --channel=5.21/stable";

test.each([
  { name: "Debian takes the package", release: debian, programs: { "apt-get": apt }, calls: [update, packages] },
  { name: "Ubuntu takes the snap", release: ubuntu, programs: { snap }, calls: [snapInstall] },
  {
    name: "Ubuntu gets snapd if it has none",
    release: ubuntu,
    programs: { "apt-get": "/bin/cp bin/later bin/snap", later: snap },
    calls: [update, `${aptInstall} snapd`, snapInstall.replace("snap", "later")],
  },
  {
    name: "apt's lock is waited for",
    release: debian,
    programs: { "apt-get": atFirst("E: Could not get lock /var/lib/dpkg/lock-frontend.") + apt },
    calls: [update, packages, packages],
  },
  {
    name: "so is another change of snapd's",
    release: ubuntu,
    programs: { snap: atFirst('error: snap "lxd" has "install-snap" change in progress') + snap },
    calls: [snapInstall, snapInstall],
  },
  {
    name: "what a power cut left is finished first",
    release: debian,
    programs: { "apt-get": atFirst("E: dpkg was interrupted, you must manually run it") + apt, dpkg: "" },
    calls: [update, packages, "dpkg --configure -a", packages],
  },
  {
    name: "one broken source is no obstacle",
    release: debian,
    programs: { "apt-get": `[ "$2" != update ] || exit 100\n${apt}` },
    calls: [update, packages],
  },
])("$name", async ({ release, programs, calls }) => {
  const host = machine(release, programs);
  await host.install();
  expect(host.calls()).toEqual(calls);
});

test.each([
  {
    release: debian,
    programs: {
      "apt-get": `[ "$2" != update ] || exec /bin/echo 'W: Failed to fetch http://me:secret@mirror/'\necho Reading; echo 'E: Unable to locate package lxd'; exit 100`,
    },
    error: {
      detail: "W: Failed to fetch http://me:[hidden]@mirror/ | E: Unable to locate package lxd",
      hint: expect.stringContaining("apt-mirror"),
    },
  },
  {
    release: ubuntu,
    programs: { snap: "echo 'error: cannot perform the tasks:' >&2; echo '- Download (EOF)'; exit 1" },
    error: {
      detail: "error: cannot perform the tasks: | - Download (EOF)",
      hint: expect.stringContaining("snap-https-proxy"),
    },
  },
  { release: debian, programs: {}, error: { detail: expect.stringContaining("spawn apt-get ENOENT") } },
  { release: debian, programs: { "apt-get": "" }, error: { message: "LXD was installed, but has not started" } },
  { release: 'ID="rocky"\n', programs: {}, error: { code: "unsupported" } },
])("a failure is a diagnosis: $error", async ({ release, programs, error }) => {
  await expect(machine(release, programs).install()).rejects.toMatchObject(error);
});

test.each([
  { name: "a container gives root the ids that it has", ids: 10_000_001, added: "root:165536:9834465\n" },
  { name: "a whole machine leaves that to the package", ids: 4_294_967_295, added: "" },
])("on Debian, $name", async ({ ids, added }) => {
  const { root, install } = machine(debian, { "apt-get": apt });
  mkdirSync(join(root, "proc/self"), { recursive: true });
  writeFileSync(join(root, "proc/self/uid_map"), `         0     100000   ${ids}\n`);
  writeFileSync(join(root, "etc/subuid"), "debian:100000:65536\n");
  await install();
  expect(readFileSync(join(root, "etc/subuid"), "utf8")).toBe(`debian:100000:65536\n${added}`);
});

test("it waits for the boot and for a running hook, and the next hook waits for it", async () => {
  const { root, calls, install } = machine(debian, { "apt-get": apt });
  writeFileSync(join(root, "run/cloud-init/enabled"), "");
  const installed = install();
  let endHook: (value?: unknown) => void;
  const first = asHook(() => new Promise((resolve) => (endHook = resolve)));
  expect(await asHook(async () => calls())).toEqual([]);
  writeFileSync(join(root, "run/cloud-init/result.json"), "");

  // A hook begins at once, until the installation has taken its turn.
  let next: Promise<string[]>;
  await vi.waitUntil(() => {
    let hasBegun = false;
    next = asHook(async () => {
      hasBegun = true;
      return calls();
    });
    return !hasBegun;
  });
  expect(calls()).toEqual([]);
  endHook();
  expect(await next).toEqual([update, packages]);
  await Promise.all([first, installed]);
});
