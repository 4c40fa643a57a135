/** The simulated cloud's volumes. Each change takes a while, as on a real one. */
import { GrigriError } from "../../src/base/errors.ts";
import { same } from "../../src/base/records.ts";
import type { Volume, VolumeMark } from "../../src/base/volumes.ts";
import type { InstanceRef } from "../../src/clouds/cloud.ts";
import type { VolumeRef, Volumes } from "../../src/clouds/volumes.ts";
import type { CloudCall } from "./io.ts";
import type { Scheduler } from "./scheduler.ts";

export interface SimVolume {
  readonly id: string;
  name: string;
  mark: VolumeMark | null;
  state: Volume["state"];
  /** An instance's id. */
  attachedTo: string | null;
  /** An agent has handed it to a charm. */
  holdsData: boolean;
}

type Surroundings = Readonly<{ flawed(): boolean; idOf(instance: InstanceRef): string | undefined }>;

export class SimVolumes {
  readonly volumes = new Map<string, SimVolume>();
  /** False for a cloud that lacks the service. */
  offered = true;
  /** Each attachment is accepted, and then comes to nothing. */
  dropsAttachments = false;
  writes = 0;
  deleting: (volume: SimVolume) => void = () => {};

  readonly #scheduler: Scheduler;
  readonly #cloud: Surroundings;
  #made = 0;

  constructor(scheduler: Scheduler, cloud: Surroundings) {
    this.#scheduler = scheduler;
    this.#cloud = cloud;
  }

  add(name: string, mark: VolumeMark | null): SimVolume {
    const volume: SimVolume = {
      id: `vol-${++this.#made}`,
      name,
      mark,
      state: "ready",
      attachedTo: null,
      holdsData: false,
    };
    this.volumes.set(volume.id, volume);
    return volume;
  }

  free(instanceId: string): void {
    for (const volume of this.volumes.values()) if (volume.attachedTo === instanceId) volume.attachedTo = null;
  }

  from(call: CloudCall): Volumes {
    const change = (name: string, ref: VolumeRef, effect: (volume: SimVolume) => void): Promise<void> =>
      call(`${name} ${ref.mark.name}`, () => {
        const volume = this.volumes.get(ref.id);
        if (volume && (!same(volume.mark, ref.mark) || volume.name !== ref.mark.name))
          throw new GrigriError("not-ours", `${volume.name} is not ours`);
        if (volume?.state === "busy" && (name === "attach" || name === "detach") && volume.attachedTo) return;
        if (volume?.state === "busy" || (!volume && name === "attach")) throw refusal("it is not available");
        this.writes++;
        if (volume) effect(volume);
      });
    return {
      list: (controller) =>
        call("list volumes", () => {
          if (!this.offered) throw refusal("the cloud has no volume service");
          return [...this.volumes.values()].filter(({ mark }) => mark?.controller === controller).map(listed);
        }),
      create: ({ mark }) =>
        call(`create ${mark.name}`, () => {
          const volume = this.add(mark.name, mark);
          const state = this.#cloud.flawed() ? "failed" : "ready";
          this.writes++;
          this.#slowly(volume, () => Object.assign(volume, { state }));
          return { id: volume.id };
        }),
      attach: (ref, instance) =>
        change("attach", ref, (volume) => {
          const id = this.#cloud.idOf(instance);
          if (!id || (volume.attachedTo ?? id) !== id) throw refusal("it cannot be attached there");
          volume.attachedTo = id;
          this.#slowly(volume, () => this.dropsAttachments && Object.assign(volume, { attachedTo: null }));
        }),
      detach: (ref, instance) =>
        change("detach", ref, (volume) => {
          if (volume.attachedTo === this.#cloud.idOf(instance))
            this.#slowly(volume, () => Object.assign(volume, { attachedTo: null }));
        }),
      remove: (ref) =>
        change("remove", ref, (volume) => {
          if (volume.attachedTo) throw refusal(`it is attached to ${volume.attachedTo}`);
          this.deleting(volume);
          this.#slowly(volume, () => this.volumes.delete(volume.id));
        }),
      release: (ref) =>
        call(`release ${ref.mark.name}`, () => {
          const volume = this.volumes.get(ref.id);
          if (volume?.mark && (!same(volume.mark, ref.mark) || volume.name !== ref.mark.name))
            throw new GrigriError("not-ours", `${volume.name} is not ours`);
          if (volume) volume.mark = null;
        }),
      claim: (source, mark) =>
        call(`claim ${source}`, () => {
          const volume = this.volumes.get(source);
          if (!volume || volume.mark || volume.attachedTo) throw refusal(`${source} cannot be imported`);
          return listed(Object.assign(volume, { mark, name: mark.name }));
        }),
    };
  }

  #slowly(volume: SimVolume, finish: () => unknown): void {
    volume.state = "busy";
    this.#scheduler.after(this.#scheduler.chance.between(0, 1500), () => {
      volume.state = "ready";
      finish();
    });
  }
}

function refusal(why: string): GrigriError {
  return new GrigriError("cloud-refused", why);
}

function listed({ id, name, mark, state, attachedTo }: SimVolume): Volume {
  return {
    id,
    name,
    mark: mark as VolumeMark,
    state,
    size: 1024,
    attachedTo: attachedTo ? [attachedTo] : [],
    serial: id,
  };
}
