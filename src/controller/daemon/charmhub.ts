/** Downloads from the store straight into the controller's uploads, which are its only cache. */
import { GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import type { Config } from "../../charm/definition.ts";
import { maxArchiveBytes } from "../../host/charm-archive.ts";
import { basesOf } from "../../host/charmhub/definition.ts";
import { checkListing, downloadFile, type StoreFile } from "../../host/charmhub/download.ts";
import { resolveRelease } from "../../host/charmhub/resolve.ts";
import { chooseResources } from "../../host/charmhub/resources.ts";
import { linkTo } from "../../host/charmhub/store.ts";
import { defaultStoreUrl } from "../../model/model-config.ts";
import type { SuppliedResources } from "../../protocol/resources.ts";
import { limits } from "../../protocol/wire.ts";
import type { Charmhub } from "../ports.ts";
import type { Uploads } from "./kept.ts";
import type { Storage } from "./storage.ts";

export function openCharmhub(config: Config, { charms, resources }: Pick<Storage, "charms" | "resources">): Charmhub {
  const store = linkTo(`${config["charmhub-url"] ?? ""}`, defaultStoreUrl);

  async function bring(into: Uploads, file: StoreFile): Promise<string> {
    checkListing(file);
    const sha256 = file.download["hash-sha-256"];
    if (into.reserve(sha256) === undefined) await downloadFile(store, file, (content) => into.store(sha256, content));
    return sha256;
  }

  return {
    async resolve(wanted) {
      const { kind, origin, summary } = await resolveRelease(store, wanted);
      const built = basesOf(summary).filter(({ architectures: [only] }) => !only || only === origin.architecture);
      return { kind, origin, bases: [...new Set(built.map(({ base }) => base))] };
    },

    async fetch(wanted, choices, onlyNamed) {
      const release = await resolveRelease(store, wanted);
      const { kind, origin, download } = release;
      if (kind !== "charm")
        throw new GrigriError("invalid", `"${origin.name}" is a bundle, and a charm is needed here`);
      const label = `"${origin.name}", revision ${origin.revision}`;
      const sha256 = await bring(charms, { label, download, mostBytes: maxArchiveBytes });
      const definition = await charms.definition(sha256);
      const declared = definition.resources.filter(({ name }) => !onlyNamed || own(choices, name) !== undefined);
      const supplied: [string, SuppliedResources[string]][] = [];
      for (const [name, { revision, download }] of await chooseResources<never>(store, release, declared, choices)) {
        const label = `resource "${name}", revision ${revision}`;
        const sha256 = await bring(resources, { label, download, mostBytes: limits.resourceBytes });
        const fingerprint = /^[0-9a-f]{96}$/.exec(download["hash-sha-384"])?.[0];
        supplied.push([name, { sha256, fingerprint, size: resources.sizeOf(sha256) ?? download.size, revision }]);
      }
      return { sha256, origin, definition, resources: Object.fromEntries(supplied) };
    },
  };
}
