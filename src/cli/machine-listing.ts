/** What `machines` and `show-machine` share. */
import { notFound } from "../base/suggest.ts";
import type { StatusDocument } from "../protocol/status.ts";
import type { FlagValues } from "./flags.ts";
import { colorFlags, emit, emitDocument, utcFlag, wantsColor, zoneOf } from "./output.ts";
import { machineSection, machinesIn, statusDocument } from "./render/status.ts";
import { modelFlag, openModel } from "./session.ts";
import { note } from "./terminal.ts";

export const machineListFlags = { ...modelFlag, ...colorFlags, ...utcFlag };

type Flags = FlagValues<typeof machineListFlags> & { format: "tabular" | "json" | "yaml"; output: string | undefined };

/** No ids means every machine. */
export async function showMachines(ids: string[], flags: Flags): Promise<void> {
  const { format, output } = flags;
  const color = wantsColor(flags);
  const { connection, model } = await openModel(flags.model);
  const idsIn = (document: StatusDocument): string[] => machinesIn(document).map(([id]) => id);
  const { status } = await connection.call("status", { model, only: ids });
  const shown = new Set(idsIn(status));
  const missing = ids.find((id) => !shown.has(id));
  if (missing !== undefined)
    throw notFound("machine", missing, idsIn((await connection.call("status", { model })).status));
  if (format !== "tabular") {
    const document = statusDocument({ model: status.model.name, machines: status.machines }, zoneOf(flags));
    return emitDocument(document, { format, output });
  }
  if (shown.size === 0) note(`Model "${status.model.name}" has no machines.`);
  return emit(machineSection(status, color), output);
}
