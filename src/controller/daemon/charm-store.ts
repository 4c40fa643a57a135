import { GrigriError } from "../../base/errors.ts";
import type { Clock } from "../../base/ports.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { ListedEntry } from "../../charm/refresh-rules.ts";
import type { CharmLibrary } from "../ports.ts";
import { FileStore } from "./file-store.ts";

const mostRemembered = 32;

/** Keeps only what is a sound charm. */
export class CharmStore extends FileStore implements CharmLibrary {
  /** Of the latest archives to be checked, which takes reading all of one. */
  readonly #definitions = new Map<string, CharmDefinition>();

  constructor(folder: string, clock: Pick<Clock, "steady">) {
    super(folder, "charm", clock);
  }

  async definition(sha256: string): Promise<CharmDefinition> {
    const path = this.#need(sha256);
    return this.#definitions.get(sha256) ?? this.check(path, sha256);
  }

  async entries(sha256: string): Promise<ListedEntry[]> {
    const { listArchive } = await import("../../host/refresh-layers.ts");
    return listArchive(this.#need(sha256));
  }

  /** A controller that deploys nothing never loads the zip and YAML readers. */
  protected override async check(path: string, sha256: string): Promise<CharmDefinition> {
    const { readArchiveDefinition } = await import("../../host/charm-archive.ts");
    const { readBeneath } = await import("../../host/refresh-layers.ts");
    const declared = await readArchiveDefinition(path);
    const beneath = await readBeneath(path);
    const definition = beneath ? { ...declared, beneath } : declared;
    this.#definitions.set(sha256, definition);
    for (const oldest of [...this.#definitions.keys()].slice(0, -mostRemembered)) this.#definitions.delete(oldest);
    return definition;
  }

  #need(sha256: string): string {
    const path = this.find(sha256);
    if (path === undefined) throw new GrigriError("not-found", `charm ${sha256} has not been uploaded`);
    return path;
  }
}
