/** What the engine relies on in every cloud that has volumes, real or simulated. */
import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { Volume, VolumeMark } from "../../src/base/volumes.ts";
import type { InstanceRef } from "../../src/clouds/cloud.ts";
import type { VolumeRef, Volumes } from "../../src/clouds/volumes.ts";
import { newAttempt, Scene, type Subject } from "./scene.ts";

/** What someone else can do in the same project. Each call returns once it has taken effect. */
export interface VolumeUser {
  /** One with no mark. Resolves to what `claim` takes. */
  addVolume(name: string): Promise<string>;
  /** Whether a volume has that name, whoever's it is. */
  exists(name: string): Promise<boolean>;
  /** Copies a volume, mark and all. */
  copy?(volume: VolumeRef, name: string): Promise<void>;
  /** Resolves to the id or name by which an error would call the snapshot. */
  snapshot?(volume: VolumeRef): Promise<string>;
}

/** A test that needs a missing hook is reported as skipped. `tearDown` must delete every volume that is left. */
export interface VolumesUnderTest extends Subject {
  readonly user: VolumeUser;
}

const how = { location: "/srv/data", readOnly: false };
const notOurs = { code: "not-ours" };
const refused = { code: "cloud-refused" };

/** `setUp` runs before each test. */
export function volumeContract(name: string, setUp: () => VolumesUnderTest | Promise<VolumesUnderTest>): void {
  describe(`the volume contract: ${name}`, () => {
    let subject: VolumesUnderTest;
    let volumes: Volumes;
    let scene: Scene;

    beforeEach(async () => {
      subject = await setUp();
      if (!subject.cloud.volumes) throw new Error("this cloud has no volumes");
      [volumes, scene] = [subject.cloud.volumes, new Scene(subject)];
    });

    afterEach(async () => {
      await scene.removeInstances();
      await subject.tearDown?.();
    });

    function newMark(change: Partial<VolumeMark> = {}): VolumeMark {
      const { controller, model } = scene;
      return { version: 1, controller, model, storage: "data/0", name: `grigri-data-0-${newAttempt()}`, ...change };
    }

    async function create(mark = newMark()): Promise<VolumeRef> {
      const kind = (await subject.cloud.describe()).volumes?.kinds[0] ?? "filesystem";
      const { id } = await volumes.create({ mark, kind, size: 100, attributes: {}, zone: null, settings: {} });
      await attachedTo({ mark, id }, undefined);
      return { mark, id };
    }

    async function find({ mark, id }: VolumeRef): Promise<Volume | undefined> {
      return (await volumes.list(mark.controller)).find((volume) => volume.id === id);
    }

    /** Once it is no longer busy, a change must have taken effect. */
    async function settled(ref: VolumeRef): Promise<Volume | undefined> {
      const look = (): Promise<Volume | undefined> => find(ref);
      return scene.until(look, (volume) => volume?.state !== "busy");
    }

    async function attachedTo(ref: VolumeRef, instance: InstanceRef | undefined): Promise<void> {
      const holders = instance ? [expect.toBeOneOf([instance.id, instance.mark.name])] : [];
      expect(await settled(ref)).toMatchObject({ state: "ready", attachedTo: holders });
    }

    test("lists a volume with its mark, for its own controller only, until it is removed", async () => {
      expect(await volumes.list(scene.controller)).toEqual([]);
      const [ours] = await Promise.all([create(), create(newMark({ controller: randomUUID() }))]);
      await subject.user.addVolume("theirs");
      const listed = await volumes.list(scene.controller);
      expect(listed).toMatchObject([{ ...ours, name: ours.mark.name }]);
      expect(listed[0]?.size).toBeGreaterThanOrEqual(100);

      await volumes.remove(ours);
      expect(await settled(ours)).toBeUndefined();
      await volumes.remove(ours);
      expect(await subject.user.exists(ours.mark.name)).toBe(false);
    });

    test("attaches and detaches, each harmlessly if repeated, and keeps a volume that is attached", async () => {
      const [volume, instance] = await Promise.all([create(), scene.instance()]);
      await volumes.detach(volume, instance);
      await volumes.attach(volume, instance, how);
      await volumes.attach(volume, instance, how);
      await attachedTo(volume, instance);
      await volumes.attach(volume, instance, how);
      await expect(volumes.remove(volume)).rejects.toMatchObject(refused);

      const wrongVolume = { ...volume, mark: { ...volume.mark, model: randomUUID() } };
      const wrongInstance = { ...instance, mark: { ...instance.mark, attempt: "another" } };
      for (const call of ["attach", "detach"] as const) {
        await expect(volumes[call](wrongVolume, instance, how), call).rejects.toMatchObject(notOurs);
        await expect(volumes[call](volume, wrongInstance, how), call).rejects.toMatchObject(notOurs);
      }
      await attachedTo(volume, instance);

      await subject.cloud.stop(instance);
      await scene.reaches(instance.mark, "stopped");
      await volumes.detach(volume, instance);
      await volumes.detach(volume, instance);
      await attachedTo(volume, undefined);
    });

    test("a volume outlives its instance, and goes on to another", async () => {
      const [volume, first, second] = await Promise.all([create(), scene.instance(), scene.instance()]);
      await volumes.attach(volume, first, how);
      await attachedTo(volume, first);
      await subject.cloud.remove(first);
      await scene.reaches(first.mark, "gone");
      await attachedTo(volume, undefined);
      await volumes.detach(volume, first);
      await volumes.attach(volume, second, how);
      await attachedTo(volume, second);
    });

    test("changes nothing whose mark is another's", async () => {
      const volume = await create();
      for (const change of [{ controller: randomUUID() }, { model: randomUUID() }, { storage: "data/1" }]) {
        const wrong = { id: volume.id, mark: { ...volume.mark, ...change } };
        await expect(volumes.remove(wrong)).rejects.toMatchObject(notOurs);
        await expect(volumes.release(wrong)).rejects.toMatchObject(notOurs);
      }
      expect(await find(volume)).toMatchObject({ state: "ready", mark: volume.mark });
    });

    test("a released volume stays, and is no longer ours", async () => {
      const volume = await create();
      await volumes.release(volume);
      await volumes.release(volume);
      expect(await volumes.list(scene.controller)).toEqual([]);
      await expect(volumes.remove(volume)).rejects.toMatchObject(notOurs);
      expect(await subject.user.exists(volume.mark.name)).toBe(true);
    });

    test("claims a user's volume, but none that is missing or has a mark", async () => {
      const source = await subject.user.addVolume("imported");
      const mark = newMark();
      const claimed = await volumes.claim(source, mark);
      expect(claimed).toMatchObject({ name: mark.name, mark, attachedTo: [] });
      expect(await settled(claimed)).toEqual({ ...claimed, state: "ready" });
      // Where a volume goes by its name, the claim has changed that.
      const again = source.replace("imported", mark.name);
      await expect(volumes.claim(again, newMark())).rejects.toMatchObject(refused);
      await expect(volumes.claim(source.replace(/.{4}$/, "0000"), newMark())).rejects.toMatchObject(refused);
      await volumes.remove(claimed);
      expect(await settled(claimed)).toBeUndefined();
    });

    test("lists a user's copy apart, and leaves it alone", async ({ skip }) => {
      if (!subject.user.copy) return skip("no way to copy a volume");
      const volume = await create();
      await subject.user.copy(volume, "a-copy");
      const copy = (await volumes.list(scene.controller)).find(({ id }) => id !== volume.id);
      expect(copy).toMatchObject({ name: "a-copy", mark: volume.mark });
      await expect(volumes.remove({ mark: volume.mark, id: copy?.id ?? "" })).rejects.toMatchObject(notOurs);
      await volumes.remove(volume);
      await settled(volume);
      expect(await volumes.list(scene.controller)).toMatchObject([{ name: "a-copy" }]);
    });

    test("keeps a volume that has a snapshot, and names it", async ({ skip }) => {
      if (!subject.user.snapshot) return skip("no way to take a snapshot");
      const volume = await create();
      const detail = expect.stringContaining(await subject.user.snapshot(volume));
      await expect(volumes.remove(volume)).rejects.toMatchObject({ ...refused, detail });
      expect(await find(volume)).toMatchObject({ state: "ready" });
    });
  });
}
