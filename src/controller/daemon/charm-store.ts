import { GrigriError } from "../../base/errors.ts";
import type { Clock } from "../../base/ports.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { ListedEntry } from "../../charm/refresh-rules.ts";
import type { CharmLibrary } from "../ports.ts";
import { FileStore } from "./file-store.ts";

/** Keeps only what is a sound charm. */
export class CharmStore extends FileStore implements CharmLibrary {
  constructor(folder: string, clock: Pick<Clock, "steady">) {
    super(folder, "charm", clock);
  }

  async definition(sha256: string): Promise<CharmDefinition> {
    return this.check(this.#need(sha256));
  }

  async entries(sha256: string): Promise<ListedEntry[]> {
    const { listArchive } = await import("../../host/refresh-layers.ts");
    return listArchive(this.#need(sha256));
  }

  /** A controller that deploys nothing never loads the zip and YAML readers. */
  protected override async check(path: string): Promise<CharmDefinition> {
    const { readArchiveDefinition } = await import("../../host/charm-archive.ts");
    const { readBeneath } = await import("../../host/refresh-layers.ts");
    const definition = await readArchiveDefinition(path);
    const beneath = await readBeneath(path);
    return beneath ? { ...definition, beneath } : definition;
  }

  #need(sha256: string): string {
    const path = this.find(sha256);
    if (path === undefined) throw new GrigriError("not-found", `charm ${sha256} has not been uploaded`);
    return path;
  }
}
