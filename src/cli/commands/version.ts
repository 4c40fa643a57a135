import { grigriVersion, jujuVersion } from "../../base/version.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";

const jujuArchitectures: Readonly<Record<string, string>> = { x64: "amd64", ppc64: "ppc64el" };
const jujuSystems: Readonly<Record<string, string>> = { linux: "genericlinux", darwin: "osx", win32: "windows" };

export const command = defineCommand({
  summary: "Print the version.",
  details:
    "Programs written for Juju read the Juju version that grigri matches, so that is what stdout gets.\nAdd --all for grigri's own.",
  flags: { all: toggle("Include grigri's own version, and Node's"), ...formatFlags("smart", "json", "yaml") },
  examples: ["", "--all --format json"],
  async run(_args, { all, format, output }) {
    const { platform, arch } = process;
    const version = `${jujuVersion}-${jujuSystems[platform] ?? platform}-${jujuArchitectures[arch] ?? arch}`;
    const document = all
      ? { version, "grigri-version": grigriVersion, "node-version": process.versions.node }
      : version;
    if (all || format !== "smart")
      return emitDocument(document, { format: format === "json" ? format : "yaml", output });
    // A person at a terminal wants ours as well.
    return emit(`${version}${process.stdout.isTTY && !output ? ` (grigri ${grigriVersion})` : ""}\n`, output);
  },
});
