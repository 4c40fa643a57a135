/** The flags that choose among the store's releases. */
import { baseOfSeries, parseBase } from "../charm/base.ts";
import { parseChannel, storeArchitectures } from "../charm/origin.ts";
import { choice, type Flag, refuseTogether, text, whole } from "./flags.ts";
import { warn } from "./terminal.ts";

const anyChannel = text("[TRACK/]RISK[/BRANCH]", "The store's channel (default: stable, on the default track)");
const channel: Flag<string | undefined> = {
  ...anyChannel,
  read(values) {
    const value = anyChannel.read(values);
    return value && parseChannel(value);
  },
};

export const channelFlag = { channel };
export const releaseFlags = { channel, revision: whole("The revision in the store", 0, 999_999_999) };
export const seriesFlag = { series: text("SERIES", "An older way to give --base, as in noble") };
export const storeUrlFlag = { "charmhub-url": text("URL", "The store, if not $CHARMHUB_URL or Charmhub") };

const anyArchitecture = choice(["all", ...storeArchitectures], "The architecture");
const arch: Flag<string | undefined> = {
  ...anyArchitecture,
  read: (values) => anyArchitecture.read(values)?.replace(/^all$/, "") || undefined,
};

export const platformFlags = { arch, base: text("OS@VERSION", "The operating system"), ...seriesFlag };

export function baseOfFlags(flags: { base: string | undefined; series: string | undefined }): string | undefined {
  if (flags.series === undefined || flags.series === "all") return flags.base && parseBase(flags.base);
  refuseTogether(flags, ["series", "base"]);
  const base = baseOfSeries(flags.series);
  warn(`--series is deprecated; write --base ${base}`);
  return base;
}
