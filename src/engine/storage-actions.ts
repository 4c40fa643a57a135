/** Carries out the actions of storage instances and their volumes. */
import { backOff } from "../base/ports.ts";
import type { Cloud } from "../clouds/cloud.ts";
import type { Volumes } from "../clouds/volumes.ts";
import { cloudSettings } from "../model/model-config.ts";
import { noteInReport } from "../model/models.ts";
import { detachStorage, instanceFor, recordVolume } from "../model/storage.ts";
import type { StorageRow } from "../model/storage-rows.ts";
import type { Action, Key } from "../plan/step.ts";
import { volumeKey } from "../plan/volume.ts";
import { type ActionContext, createRetry, type Effect, refOf } from "./effect.ts";

function calling(key: Key, doing: string, call: (volumes: Volumes) => Promise<unknown>): Effect {
  return {
    key,
    doing: `${doing} ${key.name}`,
    watch: "volumes",
    run: (cloud: Cloud) => call(cloud.volumes as Volumes),
  };
}

export function onStorage(context: ActionContext, action: Action): Effect | undefined {
  const { model, key, reason } = context;
  const storage = model.storage.need(key.name);
  if (action.do === "create-volume") return createVolume(context, storage);
  if (action.do === "detach-storage") detachStorage(model, storage);
  if (action.do === "remove-storage") model.storage.delete(storage);
  if (action.do === "give-up-volume") {
    for (const volume of model.volumes.where("storage", storage.id))
      model.volumes.update(volume, { storage: null, fate: { kind: action.fate, reason } });
  }
  return undefined;
}

/** As with an instance, a create is sent once: a second try is a new line of the ledger, with a name of its own. */
function createVolume({ model, random, later }: ActionContext, storage: StorageRow): Effect {
  const row = recordVolume(model, storage, random.hex(3));
  const { kind, size, pool } = storage;
  const { zone } = model.attempts.need(instanceFor(model, storage) ?? "");
  const settings = cloudSettings(model.row.config);
  return calling(volumeKey(row), "creating", async (volumes) => {
    const { id } = await volumes.create({ mark: row.mark, kind, size, zone, attributes: pool.attributes, settings });
    later(({ volumes }) => volumes.get(row.name) && volumes.update(row, { volumeId: id }));
  });
}

export function onVolume(context: ActionContext, action: Action): Effect | undefined {
  const { model, key, reason, at, random } = context;
  const { volumes, attempts } = model;
  const row = volumes.need(key.name);
  const ref = { mark: row.mark, id: row.volumeId ?? "" };
  switch (action.do) {
    case "attach": {
      const storage = model.storage.need(row.mark.storage);
      const attempt = attempts.need(instanceFor(model, storage) ?? "");
      if (row.instance !== attempt.name) volumes.update(row, { instance: attempt.name, holdsData: true });
      const how = { location: storage.location, readOnly: storage.readOnly };
      return calling(key, "attaching", (on) => on.attach(ref, refOf(attempt), how));
    }
    case "detach": {
      const attempt = attempts.need(row.instance ?? "");
      if (row.attached) volumes.update(row, { attached: null });
      return calling(key, "detaching", (on) => on.detach(ref, refOf(attempt)));
    }
    case "delete":
      return calling(key, "deleting", (on) => on.remove(ref));
    case "release":
      return calling(key, "releasing", (on) => on.release(ref));
    case "record-volume":
      volumes.update(row, { listed: true, volumeId: action.id });
      break;
    case "record-attachment": {
      const { instance, serial } = action;
      volumes.update(row, { instance, attached: instance === null ? null : { serial }, holdsData: true });
      break;
    }
    case "forget":
      if (row.fate?.kind === "release" && row.listed)
        noteInReport(model, `storage ${row.mark.storage} was released, as volume ${row.name} (${row.volumeId})`);
      volumes.delete(row);
      break;
    case "fail-volume": {
      const storage = model.storage.need(row.mark.storage);
      const count = (storage.failure?.count ?? 0) + 1;
      const retryMs = backOff(count, createRetry, random.fraction());
      model.storage.update(storage, { failure: { cause: reason, count, failedAt: at.steady, retryMs } });
      volumes.update(row, { storage: null, fate: { kind: "remove", reason } });
      break;
    }
    default:
  }
  return undefined;
}
