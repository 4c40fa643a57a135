import { machineTag, unitTag } from "../../../base/names.ts";
import { own } from "../../../base/records.ts";
import type { StatusEntry } from "../../../protocol/status.ts";
import type { StorageDocument, StorageStatus } from "../../../protocol/storage.ts";
import { bulk, type Facade, type Method, method, told } from "../facade.ts";
import * as p from "../params.ts";
import { storageTag, time } from "../shapes.ts";

const kinds = { block: 1, filesystem: 2 } as const;

function entityStatus({ current, message = "", since }: StatusEntry): object {
  return { status: current, info: message, since: time(since) };
}

function detailsOf(id: string, { kind, life, status, persistent, attachments }: StorageStatus): object {
  const units = Object.entries(attachments?.units ?? {}).map(([unit, { machine, location, life }]) => ({
    ...{ "storage-tag": storageTag(id), "unit-tag": unitTag(unit), "machine-tag": machineTag(machine) },
    ...{ location, life },
  }));
  return {
    "storage-tag": storageTag(id),
    "owner-tag": units[0]?.["unit-tag"] ?? "",
    ...{ kind: kinds[kind], life, persistent, status: entityStatus(status) },
    attachments: Object.fromEntries(units.map((each) => [each["unit-tag"], each])),
  };
}

export function storageDetails({ storage = {} }: StorageDocument): object[] {
  return Object.entries(storage).map(([id, each]) => detailsOf(id, each));
}

/** With `machines`, which are tags, only what is attached to one of them. */
export function backingDetails(
  document: StorageDocument,
  kind: "filesystem" | "volume",
  machines: readonly string[] = [],
): object[] {
  return Object.entries(document[`${kind}s`] ?? {}).flatMap(([number, backing]) => {
    const { pool, size, persistent, life, status, storage: id } = backing;
    const attached = Object.values(backing.attachments?.units ?? {});
    if (machines.length > 0 && !attached.some(({ machine }) => machines.includes(machineTag(machine)))) return [];
    const storage = own(document.storage ?? {}, id);
    return {
      [`${kind}-tag`]: `${kind}-${number}`,
      info: { [`${kind}-id`]: backing["provider-id"] ?? "", pool, size, ...(kind === "volume" && { persistent }) },
      ...{ life, status: entityStatus(status), storage: storage && detailsOf(id, storage) },
      "machine-attachments": Object.fromEntries(
        attached.map(({ machine, location, life }) => [machineTag(machine), { "mount-point": location, life }]),
      ),
    };
  });
}

function listBacking(kind: "filesystem" | "volume"): Method {
  return bulk(p.struct({ filters: p.list(p.struct({ machines: p.texts })) }), "filters", async (visit, filter) => ({
    result: backingDetails(await visit.call("storage", {}), kind, filter.machines),
  }));
}

const attachments = p.struct({ ids: p.list(p.struct({ "storage-tag": p.text, "unit-tag": p.text })) });
const pools = p.struct({ pools: p.list(p.struct({ name: p.text, provider: p.text, attrs: p.settings })) });
const doomed = p.struct({ tag: p.text, "destroy-attachments": p.flag, "destroy-storage": p.flag, force: p.flag });

export const storage: Facade = {
  versions: [6],
  on: "model",
  methods: {
    ListStorageDetails: bulk(p.struct({ filters: p.list(p.nothing) }), "filters", async (visit) => ({
      result: storageDetails(await visit.call("storage", {})),
    })),
    StorageDetails: bulk(p.entities, "entities", async (visit, { tag }) => ({
      result: storageDetails(await visit.call("storage", { ids: [p.untag("storage", tag)] }))[0],
    })),
    ListFilesystems: listBacking("filesystem"),
    ListVolumes: listBacking("volume"),

    AddToUnit: bulk(
      p.struct({ storages: p.list(p.struct({ unit: p.text, name: p.text, storage: p.directive })) }),
      "storages",
      async (visit, { unit, name, storage }) => {
        const changed = await visit.call("add-storage", { unit: p.untag("unit", unit), storage: { [name]: storage } });
        return { ...told(changed), result: { "storage-tags": changed.added.map(storageTag) } };
      },
    ),
    Attach: bulk(attachments, "ids", (visit, { "storage-tag": id, "unit-tag": unit }) =>
      visit.call("attach-storage", { unit: p.untag("unit", unit), ids: [p.untag("storage", id)] }).then(told),
    ),
    DetachStorage: method(p.struct({ ids: attachments, force: p.flag }), async (visit, { ids, force }, { each }) => ({
      results: await each(ids.ids, ({ "storage-tag": id, "unit-tag": tag }) =>
        visit
          .call("detach-storage", {
            ids: [p.untag("storage", id)],
            unit: tag ? p.untag("unit", tag) : undefined,
            force,
          })
          .then(told),
      ),
    })),
    Remove: bulk(p.struct({ storage: p.list(doomed) }), "storage", (visit, each) => {
      const terms = { force: each.force || each["destroy-attachments"], destroy: each["destroy-storage"] };
      return visit.call("remove-storage", { ids: [p.untag("storage", each.tag)], ...terms }).then(told);
    }),

    ListPools: bulk(
      p.struct({ filters: p.list(p.struct({ names: p.texts, providers: p.texts })) }),
      "filters",
      async (visit, { names, providers }) => {
        const fits = (wanted: string[], value: string): boolean => wanted.length === 0 || wanted.includes(value);
        const found = (await visit.call("storage-pools", {})).filter(
          ({ name, provider }) => fits(names, name) && fits(providers, provider),
        );
        return {
          "storage-pools": found.map(({ name, provider, attributes }) => ({ name, provider, attrs: attributes })),
        };
      },
    ),
    CreatePool: bulk(pools, "pools", (visit, { name, provider, attrs: attributes }) =>
      visit.call("create-storage-pool", { name, provider, attributes }).then(told),
    ),
    UpdatePool: bulk(pools, "pools", (visit, { name, provider, attrs: attributes }) =>
      visit.call("update-storage-pool", { name, provider: provider || undefined, attributes }).then(told),
    ),
    RemovePool: bulk(pools, "pools", (visit, { name }) => visit.call("remove-storage-pool", { name }).then(told)),
  },
};
