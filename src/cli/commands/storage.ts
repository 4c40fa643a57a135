import type { StorageDocument } from "../../protocol/storage.ts";
import { defineCommand } from "../command.ts";
import { refuseTogether, toggle, usageError } from "../flags.ts";
import { emit, emitDocument, formatFlags, utcFlag, zoneOf } from "../output.ts";
import { statusDocument } from "../render/status.ts";
import { filesystemTable, holderOf, storageTable, volumeTable } from "../render/storage.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

function onMachines(backings: StorageDocument["volumes"], machines: readonly string[]): StorageDocument["volumes"] {
  const kept = Object.entries(backings ?? {}).filter(
    ([, backing]) => machines.length === 0 || machines.includes(holderOf(backing).machine ?? ""),
  );
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export const command = defineCommand({
  summary: "List a model's storage.",
  details: "With --filesystem or --volume, it can be limited to some machines.",
  arguments: "[MACHINE...]",
  flags: {
    ...modelFlag,
    filesystem: toggle("List the filesystems, with where each is mounted"),
    volume: toggle("List the volumes, with the cloud's id of each"),
    ...formatFlags("tabular", "json", "yaml"),
    ...utcFlag,
  },
  examples: ["", "--volume 0 1", "--format json"],
  async run(machines, flags) {
    refuseTogether(flags, ["filesystem", "volume"]);
    const { format, output } = flags;
    const part = flags.filesystem ? "filesystems" : flags.volume ? "volumes" : undefined;
    if (!part && machines.length > 0) throw usageError("naming machines needs --filesystem or --volume");
    const { connection, model } = await openModel(flags.model);
    const all = await connection.call("storage", { model });
    const chosen = part ? { [part]: onMachines(all[part], machines) } : all;
    if (format !== "tabular") return emitDocument(statusDocument(chosen, zoneOf(flags)), { format, output });
    const text = (flags.filesystem ? filesystemTable : flags.volume ? volumeTable : storageTable)({
      ...all,
      ...chosen,
    });
    if (text === "") note(`No ${part ?? "storage"} to show.`);
    return emit(text, output);
  },
});
