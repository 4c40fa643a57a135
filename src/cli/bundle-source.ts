/** Where on this computer the bundle is that a command names. */
import { existsSync } from "node:fs";
import { GrigriError } from "../base/errors.ts";
import { localPath } from "../client/deploy.ts";
import { isBundle } from "../host/bundle-source.ts";
import { usageError } from "./flags.ts";
import type { Asked } from "./store-source.ts";

type Choice = Pick<Asked, "model" | "channel" | "base"> & { readonly arch?: string | undefined };

async function download(name: string, { model, channel, base, arch }: Choice): Promise<string> {
  const { locateInStore } = await import("./store-source.ts");
  const found = await locateInStore(name, { model, channel, base, constraints: arch && `arch=${arch}` }, {});
  if ("bundle" in found) return found.bundle();
  throw new GrigriError("invalid", `"${found.name}" is a charm, and a bundle is needed here`);
}

/** No name in the store ends as a file's does, so such a path needs no `./`. */
export async function findBundle(source: string, choice: Choice): Promise<string> {
  const path = localPath(/^[^./~].*\.(ya?ml|zip)$/.test(source) ? `./${source}` : source);
  if (path === undefined) return download(source, choice);
  const forStore = (["channel", "base", "arch"] as const).find((flag) => choice[flag] !== undefined);
  if (forStore) throw usageError(`--${forStore} is for names in the store, and ${source} is a path`);
  if (!existsSync(path) || (await isBundle(path))) return path;
  throw new GrigriError("invalid", `${source} is not a bundle`, {
    hint: 'give a bundle\'s file, or a folder or zip with bundle.yaml; for one charm, use "grigri deploy --dry-run"',
  });
}
