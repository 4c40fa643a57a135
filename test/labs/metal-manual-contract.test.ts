/** A host is one instance, so the contract runs on two hosts, in the place that a sweep opens. */
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { InstanceRef, InstanceSpec } from "../../src/clouds/cloud.ts";
import { AddedHosts } from "../../src/clouds/manual/added-hosts.ts";
import { Host } from "../../src/clouds/manual/host.ts";
import { ManualCloud } from "../../src/clouds/manual/manual-cloud.ts";
import { cloudContract } from "../contract/cloud-contract.ts";
import { Site } from "./metal-manual-site.ts";

const names = ["one", "two"];
let site: Site;

beforeAll(async () => {
  site = await Site.start(...names);
  site.configure(`ControlMaster auto\nControlPath ${site.folder}/%C\nControlPersist 2`);
  vi.stubEnv("PATH", site.env.PATH);
});
afterAll(() => site?.close());

cloudContract("manual", () => {
  const hosts = names.map((name) => new Host(site.login(name)));
  const [first, second] = hosts.map((host) => new ManualCloud(host)) as [ManualCloud, ManualCloud];
  const cloud = Object.assign(new AddedHosts(hosts), {
    describe: () => first.describe(),
    // Two of these at once race for the first host, which only one may get.
    create: (spec: InstanceSpec) => first.create(spec).catch(() => second.create(spec)),
    readFile: (ref: InstanceRef, path: string) => first.readFile(ref, path),
  });
  return {
    cloud,
    plant: (ref, path, text) => first.hosting.writeFile(ref, path, Buffer.from(text), 0o600),
    exists: async (name) => (await site.on("one", "cat /var/lib/grigri-host/mark.json")).includes(name),
    damageMark: () => site.on("one", "echo torn >/var/lib/grigri-host/mark.json").then(() => {}),
    async tearDown() {
      for (const name of names) await site.on(name, "rm -rf /var/lib/grigri-host");
    },
  };
});

const mark = { version: 1, controller: "c", model: "m", machine: "3", attempt: "a", name: "grigri-m-3-a" } as const;

test("a host that does not answer is unknown, and hides no other", async () => {
  const host = new Host(site.login("one"));
  const ref = { mark, id: await host.claim(mark) };
  const cloud = new AddedHosts([host, new Host(`${site.login("two", "root")}:2222`)]);
  expect(await cloud.list("c")).toMatchObject([
    { mark, state: "running" },
    { mark: null, state: "unknown", fault: expect.stringContaining("Connection refused") },
  ]);
  await expect(cloud.remove({ id: null, mark: { ...mark, name: "other" } })).rejects.toThrow("cannot tell");
  await cloud.remove(ref);
  await expect(cloud.removeShared({ controller: "c" })).rejects.toMatchObject({ code: "leftovers" });
  await expect(new ManualCloud(host, "another host").list("c")).rejects.toThrow("machine id has changed");
});

test("commands and notes reach the host as they are, and only with the right mark", async () => {
  const cloud = new ManualCloud(new Host(site.login("one")));
  const { hosting } = cloud;
  const ref = { mark, id: (await cloud.create({ mark, script: "" })).id };
  const awkward = `it's "$HOME" \\ é: #\n\ngrigri-has-ended 0\n`;
  const outcome = await hosting.exec(ref, ["sh", "-c", 'printf %s "$1" >&2; exit 255', "sh", awkward]);
  expect(outcome).toEqual({ code: 255, output: awkward });
  expect((await hosting.exec(ref, ["seq", "100000"])).output).toMatch(/^[\d\n]{100,100000}\n100000\n$/);
  await expect(hosting.exec({ ...ref, id: "another" }, ["true"])).rejects.toMatchObject({ code: "not-ours" });
  await hosting.annotate(ref, awkward);
  await cloud.stop(ref);
  expect(await cloud.list("c")).toMatchObject([{ state: "stopped", note: awkward }]);
  await cloud.remove(ref);
});

test("the removal script takes only what is ours, and nothing from a host without the mark", async () => {
  await new Host(site.login("two")).claim(mark);
  const marks = {
    "grigri-ours": { machine: "3/lxd/0" },
    "grigri-copy": { machine: "3/lxd/0", name: "grigri-ours" },
    "grigri-neighbour": { machine: "30/lxd/0" },
    "grigri-other-model": { machine: "3/lxd/0", model: "n" },
  };
  const containers = Object.entries(marks).map(([name, change]) => {
    const config = { "user.grigri.mark": JSON.stringify({ ...mark, name, ...change }) };
    const devices = { root: { type: "disk", path: "/", pool: "own" } };
    const instance = JSON.stringify({ name, config, devices, source: { type: "none" } });
    // Unlike `lxc init`, this cannot miss the operation's end: see lxc-relay.ts.
    return `lxc query --wait --request POST --data '${instance}' /1.0/instances`;
  });
  await site.on(
    "two",
    `set -e; exec </dev/null
    systemd-run lxd --debug --logfile /root/lxd.log; lxd waitready; lxc storage create own dir; ${containers.join("; ")}
    mkdir -p /srv/theirs "/var/lib/juju/a b" /var/lib/juju/agents/machine-3; echo kept >/srv/theirs/file
    mount --bind /srv/theirs "/var/lib/juju/a b"
    echo '{"version":1,"kind":"package"}' >/var/lib/juju/agents/machine-3/lxd.json
    cp /usr/sbin/remove-grigri-services /root/copy; remove-grigri-services`,
  );
  const left = await site.on("two", "ls /var/lib/juju 2>&-; cat /srv/theirs/file; lxc list -f csv -c n");
  expect(left.split("\n")).toEqual(["kept", "grigri-copy", "grigri-neighbour", "grigri-other-model"]);
  // A client that waits for an event can wait for ever.
  const requests = await site.on("two", "grep 'Handling API request' /root/lxd.log");
  expect(requests).toMatch(/method=DELETE .*grigri-ours/);
  expect(requests).not.toContain("/1.0/events");

  const again = "mkdir /var/lib/juju; : >/var/lib/juju/theirs; /root/copy 2>&1; ls /var/lib/juju";
  expect(await site.on("two", again)).toMatch(/does not carry grigri's mark.*\ntheirs$/);
});

test("the removal script keeps to its own folders and mounts, wherever links lead", async () => {
  await site.on(
    "one",
    `set -e; mkdir -p "/srv/my café" /srv/my /srv/copy/juju/storage-data/old /srv/shared /mnt/old /mnt/ram /mnt/ours
    echo kept >/srv/my/file; ln -s "/srv/my café" /var/lib/juju
    mount --bind /srv/copy/juju/storage-data/old /mnt/old; mount -t tmpfs grigri-theirs-1 /mnt/ram
    mount -t tmpfs shared /srv/shared; mount --make-shared /srv/shared
    mkdir /srv/shared/in; mount -t tmpfs in /srv/shared/in; echo kept >/srv/shared/in/file`,
  );
  await new Host(site.login("one")).claim(mark);
  await site.on(
    "one",
    `set -e; cd /var/lib/juju; mkdir -p agents/machine-3 storage-data/data-0-1234abcd jail /var/lib/grigri
    echo '{"records":[{"storage":{"id":"data/0"},"uuid":"1234abcd"}]}' >agents/machine-3/storage.json
    mount --bind storage-data/data-0-1234abcd /mnt/ours; mount --rbind /srv/shared jail
    echo kept >/var/lib/grigri/file; ln -s /srv/my /var/log/juju; : >agents/machine-3/agent.conf`,
  );
  const removeAfter = (change: string) => site.on("one", `${change}; remove-grigri-services 2>&1; :`);
  expect(await removeAfter(":")).toContain("Juju's agent shares our folders");
  expect(await removeAfter("rm /var/lib/juju/agents/*/agent.conf")).toContain("has become a link to /srv/my,");
  expect(await removeAfter("rm /var/log/juju")).toBe("grigri has been taken off this host");
  const left = `cat /srv/my/file /srv/shared/in/file /var/lib/grigri/file; ls -A /var/lib/juju/
    findmnt -rno TARGET | grep ^/mnt/ | sort`;
  expect((await site.on("one", left)).split("\n")).toEqual(["kept", "kept", "kept", "/mnt/old", "/mnt/ram"]);
});
