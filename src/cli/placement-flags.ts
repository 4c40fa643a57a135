import { limits } from "../protocol/wire.ts";
import { commaList, type Flag, list, text, whole } from "./flags.ts";

export const unitFlags = {
  "num-units": whole("How many units (default 1)", 1, limits.unitsPerCall, { short: "n" }),
  to: commaList("MACHINE,...", "Where the first units go: a machine, lxd, lxd:MACHINE, zone=NAME or a host name"),
  "attach-storage": commaList("STORAGE,...", "Detached storage for the one new unit"),
};

const constraints: Flag<string | undefined> = {
  ...list("'KEY=VALUE ...'", "What each new machine must have"),
  read: (values) => (values.length > 0 ? values.join(" ") : undefined),
};

export const machineFlags = { base: text("OS@VERSION", "The operating system of new machines"), constraints };
