/** The files that a machine needs to run the agent, each named by its SHA-256. */
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { copyFile, link } from "node:fs/promises";
import { join } from "node:path";
import { describeError, GrigriError } from "../base/errors.ts";
import { flush } from "./files.ts";
import { packageFile } from "./installation.ts";
import { type NodeSource, nodeFor } from "./runtime-node.ts";

/** The SHA-256 of each. */
export interface Runtime {
  readonly node: string;
  readonly agent: string;
}

/** Files outlast an upgrade of Node or of grigri, since the boot scripts of existing machines still name them. */
export class RuntimeStore {
  readonly #folder: string;
  readonly #source: NodeSource;
  readonly #prepared = new Map<string, Promise<Runtime>>();

  constructor(folder: string, source: Omit<NodeSource, "cache">) {
    this.#folder = folder;
    this.#source = { ...source, cache: folder };
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const drafts = readdirSync(folder).filter((file) => /^(draft|download)-/.test(file));
    for (const file of drafts) rmSync(join(folder, file), { recursive: true });
  }

  /** Any mirror gives the same file, or none. */
  prepare(architecture: string, mirror = ""): Promise<Runtime> {
    const runtime = this.#prepared.get(architecture) ?? this.#gather(architecture, mirror);
    this.#prepared.set(architecture, runtime);
    runtime.catch(() => this.#prepared.delete(architecture));
    return runtime;
  }

  find(sha256: string): string | undefined {
    const path = join(this.#folder, sha256);
    return /^[0-9a-f]{64}$/.test(sha256) && existsSync(path) ? path : undefined;
  }

  async #gather(architecture: string, mirror: string): Promise<Runtime> {
    const source = { ...this.#source, ...(mirror && { mirror }) };
    // A link spares 100 MB. It is safe for a program, which is replaced rather than written over.
    const node = await this.#add(await nodeFor(architecture, source), (from, to) =>
      link(from, to).catch(() => copyFile(from, to)),
    );
    return { node, agent: await this.#add(packageFile("dist/agent.mjs"), copyFile) };
  }

  async #add(source: string, place: (from: string, to: string) => Promise<void>): Promise<string> {
    const draft = join(this.#folder, `draft-${randomUUID()}`);
    try {
      await place(source, draft);
      const sha256 = await hashFile(draft);
      if (this.find(sha256)) return sha256;
      flush(draft);
      renameSync(draft, join(this.#folder, sha256));
      flush(this.#folder);
      return sha256;
    } catch (cause) {
      throw new GrigriError("storage-failed", `cannot keep a copy of ${source} for machines to fetch`, {
        cause,
        detail: describeError(cause),
        hint: "check the free space on the controller's disk",
      });
    } finally {
      rmSync(draft, { force: true });
    }
  }
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}
