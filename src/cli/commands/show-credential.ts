import { knownCloudName } from "../../admin/clouds.ts";
import { notFound } from "../../base/suggest.ts";
import { listCredentials, showSecretsFlag } from "../cloud-listing.ts";
import { readsBoth, scopeFlags, scopeToRead } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { emitDocument, formatFlags } from "../output.ts";

export const command = defineCommand({
  summary: "Show credentials, and the models that use them.",
  details: readsBoth,
  arguments: "[CLOUD] [NAME]",
  flags: { ...scopeFlags, ...showSecretsFlag, ...formatFlags("yaml", "json") },
  examples: ["lab ops", "--client --show-secrets"],
  async run([named, wanted], flags) {
    const scope = await scopeToRead(flags);
    const onlyCloud = named && knownCloudName(scope, named);
    const modelsUsing = (cloud: string, name: string): object => {
      const held = scope.remote?.clouds.find((each) => each.name === cloud)?.credentials ?? [];
      const models = held.find((each) => each.name === name)?.models ?? [];
      return Object.fromEntries(models.map((model) => [model, "admin"]));
    };
    const names = new Set<string>();
    const holders = Object.entries(listCredentials(scope, flags["show-secrets"])).flatMap(([holder, sections]) => {
      const clouds = sections.flatMap(([cloud, section]) => {
        if (onlyCloud && cloud !== onlyCloud) return [];
        const shown = Object.entries(section.named).flatMap(([name, content]) => {
          names.add(name);
          const models = holder === "controller" ? modelsUsing(cloud, name) : undefined;
          return wanted && name !== wanted ? [] : [[name, { content, models }]];
        });
        return shown.length > 0 ? [[cloud, Object.fromEntries(shown)]] : [];
      });
      return clouds.length > 0 ? [[`${holder}-credentials`, Object.fromEntries(clouds)]] : [];
    });
    if (wanted && !names.has(wanted)) throw notFound("credential", wanted, names);
    await emitDocument(Object.fromEntries(holders), flags);
  },
});
