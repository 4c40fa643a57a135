import { knownCloudName } from "../../admin/clouds.ts";
import type { CloudCredentials } from "../../charm/cloud-files.ts";
import { type CredentialsByCloud, listCredentials, showSecretsFlag } from "../cloud-listing.ts";
import { readsBoth, scopeFlags, scopeToRead } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { note } from "../terminal.ts";

/** Juju's YAML is that of credentials.yaml, and its JSON is nested twice more. */
function sectionDocument({ defaultCredential, defaultRegion, named }: CloudCredentials, isJson: boolean): object {
  const nested = Object.entries(named).map(([name, { "auth-type": type, ...details }]) => [
    name,
    { "auth-type": type, details },
  ]);
  const credentials = isJson ? { "cloud-credentials": Object.fromEntries(nested) } : named;
  return { "default-credential": defaultCredential, "default-region": defaultRegion, ...credentials };
}

function row([cloud, { named, defaultCredential }]: CredentialsByCloud[number]): string[] {
  const names = Object.keys(named).map((name) => (name === defaultCredential ? `${name}*` : name));
  return [cloud, names.join(", ")];
}

export const command = defineCommand({
  summary: "List the credentials for clouds.",
  details: `A * marks a cloud's default. ${readsBoth}`,
  arguments: "[CLOUD]",
  flags: { ...scopeFlags, ...showSecretsFlag, ...formatFlags("tabular", "json", "yaml") },
  examples: ["", "lab --client --format yaml --show-secrets"],
  async run([named], { format, output, ...flags }) {
    if (flags["show-secrets"] && format === "tabular") throw usageError("--show-secrets needs --format yaml or json");
    const scope = await scopeToRead(flags);
    const cloud = named && knownCloudName(scope, named);
    const holders = Object.entries(listCredentials(scope, flags["show-secrets"]))
      .map(([holder, all]) => ({ holder, sections: all.filter(([name]) => !cloud || name === cloud) }))
      .filter(({ sections }) => sections.length > 0);
    if (format !== "tabular") {
      const entries = holders.map(({ holder, sections }) => [
        `${holder}-credentials`,
        Object.fromEntries(sections.map(([name, section]) => [name, sectionDocument(section, format === "json")])),
      ]);
      return emitDocument(Object.fromEntries(entries), { format, output });
    }
    if (holders.length === 0) return note(`There is no credential. Add one: grigri add-credential ${cloud ?? "CLOUD"}`);
    const rows = holders.flatMap(({ holder, sections }) => sections.map((section) => [...row(section), holder]));
    await emit(table(["Cloud", "Credentials", "Source"], rows), output);
  },
});
