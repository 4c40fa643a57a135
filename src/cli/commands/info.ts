import { GrigriError } from "../../base/errors.ts";
import { describe, type InfoDocument } from "../../client/charmhub/browse.ts";
import { readStoreName } from "../../client/charmhub/names.ts";
import { storeAt } from "../../client/charmhub/store.ts";
import { defineCommand } from "../command.ts";
import { choice, isSet, text, toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { renderInfo } from "../render/store.ts";
import { progress } from "../store.ts";
import { baseOfFlags, platformFlags, releaseFlags, storeUrlFlag } from "../store-flags.ts";
import { isTerminal, warn } from "../terminal.ts";

/** Juju's JSON has capitals in these keys, though its YAML has none. */
function asJujuJson({ charm, ...info }: InfoDocument): object {
  const options = Object.entries(charm?.config?.options ?? {}).map(([name, option]) => [
    name,
    { Type: option.type, Description: option.description, Default: option.default ?? null },
  ]);
  return { ...info, charm: charm && { ...charm, config: charm.config && { Options: Object.fromEntries(options) } } };
}

function showsUnicode(output: string | undefined): boolean {
  const { LC_ALL, LC_CTYPE, LANG } = process.env;
  return output === undefined && isTerminal(process.stdout) && /utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || "");
}

export const command = defineCommand({
  summary: "Describe a charm or bundle in Charmhub, and list its releases.",
  details: "--channel says which release is described. --track, --revision, --base and --arch narrow the list.",
  arguments: "NAME",
  flags: {
    ...releaseFlags,
    track: text("TRACK", "Only the releases of this track"),
    ...platformFlags,
    config: toggle("Show the charm's settings too"),
    unicode: choice(["auto", "never", "always"], "Whether the table uses arrows and dashes (default auto)"),
    ...storeUrlFlag,
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["postgresql", "postgresql --base ubuntu@22.04 --arch arm64"],
  async run([source = ""], { channel, track, revision, format, output, unicode = "auto", ...flags }) {
    const { name, ...named } = readStoreName(source, warn);
    const narrowing = {
      track,
      revision,
      base: baseOfFlags(flags) ?? named.base,
      architecture: flags.arch ?? named.architecture,
    };
    const info = await describe(storeAt(flags["charmhub-url"], { progress }), name, { channel, ...narrowing }, warn);
    if (info.tracks.length === 0 && Object.values(narrowing).some(isSet))
      throw new GrigriError("not-found", `no release of "${name}" matches`, {
        hint: `run "grigri info ${name}" to see all of them`,
      });
    if (format !== "tabular") return emitDocument(format === "json" ? asJujuJson(info) : info, { format, output });
    const style = { config: flags.config, unicode: unicode === "auto" ? showsUnicode(output) : unicode === "always" };
    return emit(renderInfo(info, style), output);
  },
});
