import { createReadStream, createWriteStream, existsSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { describeError, GrigriError } from "../../base/errors.ts";
import { shellWord } from "../../base/text.ts";
import { throughDraft } from "../../client/charmhub/cache.ts";
import { fetchArchive, fetchResource } from "../../client/charmhub/fetch.ts";
import { readStoreName } from "../../client/charmhub/names.ts";
import { storeAt } from "../../client/charmhub/store.ts";
import { resolveRelease } from "../../host/charmhub/resolve.ts";
import { defineCommand } from "../command.ts";
import { refuseTogether, text, toggle, usageError } from "../flags.ts";
import { progress } from "../store.ts";
import { baseOfFlags, platformFlags, releaseFlags, storeUrlFlag } from "../store-flags.ts";
import { note, warn } from "../terminal.ts";

async function copy(from: string, to: string): Promise<void> {
  const write = (path: string): Promise<void> => pipeline(createReadStream(from), createWriteStream(path));
  try {
    // A rename would replace a device or a pipe.
    await (statSync(to, { throwIfNoEntry: false })?.isFile() === false ? write(to) : throughDraft(to, write));
  } catch (cause) {
    throw new GrigriError("storage-failed", `cannot write ${to}`, { cause, detail: describeError(cause) });
  }
}

/** Before the download, which may be long. */
function checkDestination(path: string): void {
  const refuse = (reason: string, hint: string): never => {
    throw new GrigriError("invalid", `cannot write ${path}: ${reason}`, { hint });
  };
  // With the slash, only a folder is found.
  if (existsSync(`${path}/`)) refuse("it is a folder", "give --filepath the name of a file in it");
  if (!existsSync(`${dirname(path)}/`)) refuse(`there is no folder ${dirname(path)}`, "create it, or check the path");
}

/** As `deploy` takes it, and safe to paste into a shell. */
function asArgument(path: string, prefix = ""): string {
  return shellWord(`${prefix}${isAbsolute(path) || /^\.\.?\//.test(path) ? "" : "./"}${path}`);
}

export const command = defineCommand({
  summary: "Download a charm or bundle from Charmhub.",
  details:
    "It is saved here as NAME_rREVISION.charm or .bundle. With - it goes to stdout. The default architecture is amd64.",
  arguments: "NAME [-]",
  flags: {
    ...releaseFlags,
    ...platformFlags,
    filepath: text("FILE", "Where to save it"),
    resources: toggle("Save its resources beside it"),
    "no-progress": toggle("Show no progress"),
    ...storeUrlFlag,
  },
  examples: ["postgresql --channel 14/stable --resources", "postgresql --revision 429 --filepath pg.charm"],
  async run([source = "", dash], flags) {
    if (dash !== undefined && dash !== "-")
      throw usageError(`unexpected argument "${dash}"`, "name a file with --filepath");
    if (dash && (flags.resources || flags.filepath))
      throw usageError("- cannot be combined with --resources or --filepath");
    if (dash && process.stdout.isTTY)
      throw usageError("an archive cannot be shown on a terminal", "send it to a file or a pipe");
    refuseTogether(flags, ["revision", "arch"], ["revision", "base"], ["revision", "series"]);
    // With a revision, a channel can only say which resources to take.
    if (!flags.resources) refuseTogether(flags, ["revision", "channel"]);
    if (flags.filepath) checkDestination(flags.filepath);
    const { name, ...named } = readStoreName(source, warn);
    const store = storeAt(flags["charmhub-url"], flags["no-progress"] ? {} : { progress });
    const { channel, revision } = flags;
    const platform = {
      base: baseOfFlags(flags) ?? named.base,
      architecture: flags.arch ?? named.architecture ?? "amd64",
    };
    const release = await resolveRelease(store, { name, channel, revision, ...platform });
    const archive = await fetchArchive(store, release);
    if (dash) return pipeline(createReadStream(archive), process.stdout, { end: false });

    const { kind, origin } = release;
    const path = flags.filepath ?? `${name}_r${origin.revision}.${kind}`;
    const files = [{ from: archive, to: path, argument: asArgument(path) }];
    for (const resource of flags.resources ? release.resources : []) {
      // The store chooses these words, and must not choose the folder.
      const parts = ["resource", resource.name, `r${resource.revision}`, basename(resource.filename)];
      const to = join(
        dirname(path),
        parts
          .filter(Boolean)
          .join("_")
          .replaceAll(/[^\w.-]/g, "_"),
      );
      const { path: from } = await fetchResource(store, name, resource);
      files.push({ from, to, argument: `--resource ${asArgument(to, `${resource.name}=`)}` });
    }
    if (flags.resources && revision !== undefined && release.resources.length === 0)
      warn(`channel ${origin.channel} has no resources for this revision; if the charm needs any, name its --channel`);
    for (const { from, to } of files) await copy(from, to);
    const released =
      revision === undefined
        ? ` in channel ${origin.channel}${origin.base ? `, for ${origin.base} on ${origin.architecture}` : ""}`
        : "";
    note(`Saved ${kind} "${name}", revision ${origin.revision}${released}. To deploy it:`);
    note(`  grigri deploy ${files.map(({ argument }) => argument).join(" ")}`);
  },
});
