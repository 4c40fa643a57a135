import { GrigriError } from "../base/errors.ts";
import { localPath } from "../client/deploy.ts";
import { usageError } from "./flags.ts";
import type { Asked } from "./store-source.ts";

/** Where on this computer a bundle is. One that is named, and not given by path, is downloaded first. */
export async function bundlePath(
  source: string,
  asked: Pick<Asked, "model" | "channel" | "revision">,
): Promise<string> {
  const path = localPath(source);
  if (path !== undefined && (asked.channel !== undefined || asked.revision !== undefined))
    throw usageError(`a channel or a revision is for names in the store, and ${source} is a path`);
  if (path !== undefined) return path;
  const { model, channel, revision } = asked;
  const found = await (await import("./store-source.ts")).locate(source, { model, channel, revision }, {});
  if ("bundle" in found) return found.bundle();
  throw new GrigriError("invalid", `"${found.name}" is a charm, and a bundle is needed here`);
}
