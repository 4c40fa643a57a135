import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { bundling } from "../../../../scripts/bundling.mjs";
import { sampleStorage } from "../../testing/samples.ts";
import { canUseLoops, StorageRig } from "../../testing/storage-rig.ts";
import { namesOfSerial } from "./cloud-disk.ts";

const serial = "0b5f6c1e-8d2a-4c7b-9e31-5a6d7f8e9c01";
const virtio = "virtio-0b5f6c1e-8d2a-4c7b-9";

test.each([
  [virtio, true],
  [`scsi-0QEMU_QEMU_HARDDISK_${serial}`, true],
  ["scsi-SQEMU_QEMU_HARDDISK_0b5f6c1e-8d2a-4c7b-9", true],
  ["nvme-QEMU_NVMe_Ctrl_0b5f6c1e-8d2a-4c7b-9_1", true],
  ["wwn-0x0b5f6c1e8d2a4c7b9e315a6d7f8e9c01", true],
  [`${virtio}-part1`, false],
  ["virtio-0b5f6c1e-8d2a-4c7b-8", false],
  ["virtio-0b5f6c1e", false],
  [`scsi-0QEMU_QEMU_HARDDISK_${serial.replace(/1$/, "2")}`, false],
  [`scsi-0QEMU_QEMU_HARDDISK_a${serial}`, false],
])("%s is the volume's disk: %s", (name, matches) => {
  expect(namesOfSerial([name], serial)).toEqual(matches ? [name] : []);
});

if (!canUseLoops) console.warn('Not running "storage on a machine": it needs root and loop devices.');

describe.runIf(canUseLoops)("storage on a machine", () => {
  let scratch = "";
  let rig = null;

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "storage-driver-"));
    await build({ ...bundling, entryPoints: ["src/agent/testing/storage-driver.ts"], outdir: scratch });
  });
  afterAll(() => rmSync(scratch, { recursive: true }));
  beforeEach(() => {
    rig = new StorageRig(join(scratch, "storage-driver.mjs"));
    return rig.boot();
  });
  afterEach(() => rig.close());

  const at = (name) => join(rig.folder, name);
  const on = (provider, rest = {}) => sampleStorage({ location: at("srv"), source: { provider }, ...rest });
  const volume = (rest = {}) => on("volume", { source: { provider: "volume", serial }, ...rest });
  const mounts = () => rig.sh('grep -c "storage.040rig" /proc/self/mountinfo || :').then(Number);
  /** Stands in for one of the system's programs, until `umount` undoes it. */
  const replace = (program, script) =>
    rig.sh(
      `cp -L /sbin/${program} real; printf '#!/bin/sh\n%s\n' '${script}' >fake; chmod +x fake; mount --bind fake /sbin/${program}`,
    );

  async function prepare(...wanted) {
    const answer = await rig.call("prepare", wanted);
    expect(answer.error).toBeUndefined();
    return answer;
  }

  test.each(["rootfs", "tmpfs", "loop"])("%s comes and goes, and leaves the files under it", async (provider) => {
    await rig.sh("mkdir srv; echo under >srv/old");
    expect((await prepare(on(provider))).notes).toContain(
      `WARNING data/0 hides the files that were in ${at("srv")} (old)`,
    );
    await rig.sh("test ! -e srv/old; echo kept >srv/new");
    expect(await prepare(on(provider, { used: true }))).toMatchObject({ value: [{ location: at("srv") }], notes: "" });
    expect([await mounts(), await rig.sh("cat srv/new")]).toEqual([1, "kept"]);

    expect(await rig.call("release", ["data/0"])).toEqual({ notes: "" });
    expect([await mounts(), await rig.loopDevices(), await rig.sh("ls srv")]).toEqual([0, [], "old"]);
    await rig.call("keepOnly", []);
    expect(await rig.sh("find juju units ! -type d")).toBe("juju/storage.json");
  });

  test.each(["rootfs", "loop"])(
    "%s comes back at a boot, and after a release that was not the end",
    async (provider) => {
      await prepare(on(provider));
      await rig.sh("echo kept >srv/file; test -e units/sysinit.target.wants/grigri-storage.service");
      await rig.boot();
      expect(await rig.call("restore")).toEqual({ notes: "" });
      expect(await rig.sh("cat srv/file")).toBe("kept");
      await rig.call("release", ["data/0"]);
      await rig.call("restore");
      expect(existsSync(at("srv"))).toBe(false);
      await prepare(on(provider, { used: true }));
      expect(await rig.sh("cat srv/file")).toBe("kept");
    },
  );

  test.each(["rootfs", "loop"])("%s starts empty again only if we deleted it ourselves", async (provider) => {
    await prepare(on(provider));
    await rig.call("release", ["data/0"]);
    await rig.call("discard", ["data/0"]);
    expect(readdirSync(rig.places.data)).toEqual([]);
    await prepare(on(provider, { used: true }));
    await rig.call("release", ["data/0"]);
    await rig.sh("rm -r juju/data/*");
    expect((await rig.call("prepare", [on(provider)])).error).toMatch(/^its (folder|file) .* is gone$/);
  });

  test("sizes, read-only and nested locations hold", async () => {
    const inner = on("tmpfs", { id: "inner/1", size: 3, location: at("srv/inner") });
    const fixed = on("rootfs", { id: "fixed/2", readOnly: true, location: at("fixed") });
    const { value } = await prepare(
      inner,
      on("rootfs"),
      fixed,
      on("loop", { id: "raw/3", kind: "block", location: "", readOnly: true }),
    );
    expect(value[3].location).toBe(at("links/raw-3"));
    expect(await rig.sh("df -m --output=size srv/inner | tail -1; blockdev --getsize64 --getro links/raw-3")).toBe(
      `3\n${2 ** 25}\n1`,
    );
    await expect(rig.sh("touch fixed/file")).rejects.toThrow("Read-only");
    expect((await rig.call("release", ["data/0"])).error).toContain("in use by a mount of grigri-inner-1");
    expect(await rig.call("keepOnly", [])).toEqual({ notes: "" });
    expect([await mounts(), await rig.loopDevices()]).toEqual([0, []]);
  });

  test("a location that is taken, vital or the agent's own is refused", async () => {
    await prepare(on("rootfs"));
    await rig.sh("ln -s srv alias; mkdir -p outer/theirs; mount -t tmpfs theirs outer/theirs");
    const refusalAt = async (location, id) => (await rig.call("prepare", [on("tmpfs", { id, location })])).error;
    expect(await refusalAt(at("alias"), "a/1")).toContain("data/0 is at");
    expect(await refusalAt(at("outer"), "a/2")).toContain("would hide a mount of theirs");
    expect(await refusalAt("/usr", "a/3")).toContain("which the machine needs");
    expect(await refusalAt(at("juju/agents/unit-a-0/data"), "a/4")).toContain("among the agent's own files");
    expect(await refusalAt("srv", "a/5")).toContain("not an absolute path");
    expect(await mounts()).toBe(2);
  });

  test.each([
    { kind: "filesystem", holds: "cd srv" },
    { kind: "block", holds: "exec 3<links/data-0" },
  ])("a busy $kind names its holder, unless it is let go lazily", async ({ kind, holds }) => {
    await prepare(on("loop", { kind }));
    const pid = await rig.hold(holds);
    expect((await rig.call("release", ["data/0"])).error).toContain(`is in use by cat (process ${pid})`);
    await rig.call("discard", ["data/0"]);
    expect(readdirSync(rig.places.data)).toHaveLength(1);
    expect((await rig.call("release", ["data/0"], { lazily: true })).notes).toContain("detached while in use by cat");
    expect(await mounts()).toBe(0);
    process.kill(pid, "SIGKILL");
    await expect.poll(() => rig.loopDevices(), { timeout: 60_000 }).toEqual([]);
  });

  test("a volume is waited for, formatted once, and keeps its data when it goes", async () => {
    expect((await rig.call("prepare", [volume()])).error).toContain(`no disk with serial ${serial}`);
    await rig.plug("virtio-another", "other");
    const { notes } = await rig.call("prepare", [volume()], { patienceMs: 60_000 }, () => rig.plug(virtio));
    expect(notes).toMatch(/^INFO data\/0 waits up to .*\nINFO formatting/);
    await rig.sh("echo kept >srv/file");
    expect(await rig.call("keepOnly", [])).toEqual({ notes: "" });
    expect((await prepare(volume({ location: at("elsewhere") }))).notes).toBe("");
    expect(await rig.sh("cmp -n 32M other /dev/zero; cat elsewhere/file")).toBe("kept");
    await rig.sh(`ln -s "$(readlink other)" by-id/scsi-0QEMU_QEMU_HARDDISK_${serial}`);
    expect((await rig.call("prepare", [volume({ location: at("elsewhere") })])).error).toContain("several disks");
  });

  test("a missing disk does not keep other storage from coming back", async () => {
    await rig.plug(virtio);
    await prepare(volume(), on("tmpfs", { id: "logs/1", location: at("srv-logs") }));
    await rig.boot();
    await rig.sh("rm by-id/*");
    expect((await rig.call("restore")).notes).toContain("ERROR cannot attach storage data/0: there is no disk");
    await rig.sh("mountpoint srv-logs");
  });

  const write = (bytes, offset) => `printf '${bytes}' | dd of=disk bs=1 seek=${offset} conv=fsync status=none`;
  const partitionTable = `${write("\\203\\0\\0\\0\\0\\10\\0\\0\\0\\10", 450)}; ${write("\\125\\252", 510)}`;

  test.each([
    { name: "swap", fill: "mkswap -q disk", error: "holds swap" },
    { name: "a partition table", fill: partitionTable, error: "has a partition table (dos)" },
    { name: "a byte near its start", fill: write("x", 3e6), error: "data of no known kind" },
    { name: "a byte at its end", fill: write("x", 2 ** 25 - 1), error: "data of no known kind" },
    { name: "nothing, though it was used", fill: ":", used: true, error: "has been used before, yet looks blank" },
    {
      name: "a probe that cannot read",
      fill: ":",
      blkid: "echo I/O error >&2; exit 2",
      error: "blkid failed: I/O error",
    },
    { name: "a probe that is killed", fill: ":", blkid: "kill -9 $$", error: "blkid failed: killed by SIGKILL" },
  ])("a disk with $name is left as it is", async ({ fill, used = false, blkid, error }) => {
    await rig.plug(virtio);
    const before = await rig.sh(`${fill}; cksum <disk`);
    if (blkid) await replace("blkid", blkid);
    for (const _ of ["once", "again"]) expect((await rig.call("prepare", [volume({ used })])).error).toContain(error);
    expect(await rig.sh("cksum <disk")).toBe(before);
  });

  test("the filesystem in a disk's only partition is mounted, and a blank partition is not formatted", async () => {
    await rig.plug(virtio);
    const part = `by-id/${virtio}-part1`;
    await rig.sh(`${partitionTable}; addpart disk 1 2048 8192; ln -s "$(readlink disk)p1" ${part}`);
    expect((await rig.call("prepare", [volume()])).error).toContain("looks blank, and is left as it is");
    await rig.sh(`mkdir files; touch files/old; mkfs.ext4 -q -d files ${part}`);
    await prepare(volume());
    await rig.sh("test -e srv/old");
    expect(await rig.call("release", ["data/0"])).toEqual({ notes: "" });
    expect(await mounts()).toBe(0);
  });

  test("a disk that a hook has had is not formatted again, whatever the controller says", async () => {
    await rig.plug(virtio);
    await prepare(volume());
    await rig.sh("umount srv; dd if=/dev/zero of=disk bs=1M count=32 status=none");
    expect((await rig.call("prepare", [volume()])).error).toContain("has been used before");
  });

  test.each([
    { name: "before its superblock", cut: "yes | head -c 500000 >disk", use: ":", files: "lost+found" },
    { name: "at its very end", cut: './real -t ext4 "$@"', use: ":", files: "lost+found" },
    {
      name: "and then used by hand",
      cut: './real -t ext4 "$@"',
      use: "mkdir m; mount disk m; touch m/x; umount m",
      files: "lost+found\nx",
    },
  ])("a format that was cut short $name is recovered", async ({ cut, use, files }) => {
    await rig.plug(virtio);
    await replace("mkfs.ext4", `cd "${rig.folder}"; ${cut}; kill -9 $PPID`);
    await expect(rig.call("prepare", [volume()])).rejects.toMatchObject({ signal: "SIGKILL" });
    await rig.sh(`umount -l /sbin/mkfs.ext4; ${use}`);
    await prepare(volume());
    expect(await rig.sh("ls srv")).toBe(files);
  });

  test("a block volume is given by its id, untouched, and is busy while the charm has it mounted", async () => {
    await rig.plug(virtio);
    expect((await prepare(volume({ kind: "block", location: "" }))).value[0].location).toBe(at(`by-id/${virtio}`));
    await rig.sh("cmp -n 32M disk /dev/zero; mkfs.ext4 -q disk; mkdir m; mount disk m");
    expect((await rig.call("release", ["data/0"])).error).toMatch(/in use by a mount of \/dev\/loop\d+ at .*\/m$/);
    await rig.sh("umount m");
    expect(await rig.call("release", ["data/0"])).toEqual({ notes: "" });
  });

  test("a volume that the cloud mounts must really be there, and is left for the cloud to unmount", async () => {
    const mounted = on("volume", { source: { provider: "volume", serial: null } });
    await rig.sh("mkdir srv; touch srv/old");
    expect((await rig.call("prepare", [mounted])).error).toContain("the cloud has not mounted its volume");
    await rig.sh("mount -t tmpfs cloud srv; touch srv/new");
    expect((await prepare(mounted)).notes).toContain("hides the files that were in");
    await rig.call("keepOnly", []);
    expect(await rig.sh("ls srv")).toBe("new");
  });
});
