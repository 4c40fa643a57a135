import { findCloud, knownCloudName } from "../../admin/clouds.ts";
import { own } from "../../base/records.ts";
import { CloudFiles } from "../../client/cloud-files.ts";
import { builtIn } from "../cloud-changes.ts";
import { changesClient, scopeFlags, scopeToChange, warnOfDependants } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Remove a cloud from this client or a controller.",
  details: `A controller refuses while it has models there.\n${changesClient}`,
  arguments: "NAME",
  flags: scopeFlags,
  unsupported: ["--target-controller"],
  examples: ["lab", "lab --client --controller dev"],
  async run([named = ""], flags) {
    const scope = await scopeToChange(flags);
    const { files, onClient, remote } = scope;
    const store = new CloudFiles(files.folder);
    const name = knownCloudName(scope, named);
    if (onClient && !own(store.clouds(), findCloud(files, name).name)) throw builtIn(name, "remove");
    if (remote) await reportChanges(await remote.connection.call("remove-cloud", { name }));
    if (!onClient) return;
    warnOfDependants(files, name);
    store.saveCloud(name, undefined);
    note(`Removed cloud "${name}" from this client.`);
    const kept = store.credentialNames(name);
    if (kept.length > 0) note(`Its credentials stay until remove-credential: ${kept.join(", ")}`);
  },
});
