import { knownCloudName } from "../../admin/clouds.ts";
import { CloudFiles } from "../../client/cloud-files.ts";
import { changesClient, scopeFlags, scopeToChange, warnOfDependants } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Remove a credential from this client or a controller.",
  details: `A controller refuses while a model uses it. The cloud goes on trusting it.\n${changesClient}`,
  arguments: "CLOUD NAME",
  flags: scopeFlags,
  unsupported: ["--force"],
  examples: ["lab ops", "lab ops --client --controller dev"],
  async run([named = "", name = ""], flags) {
    const scope = await scopeToChange(flags);
    const { files, onClient, remote } = scope;
    const store = new CloudFiles(files.folder);
    const cloud = knownCloudName(scope, named);
    if (onClient && !store.credentialNames(cloud).includes(name)) throw store.noSuchCredential(cloud, name);
    if (remote) await reportChanges(await remote.connection.call("remove-credential", { cloud, name }));
    if (!onClient) return;
    warnOfDependants(files, cloud, name);
    store.saveCredential(cloud, name, undefined);
    note(`Removed credential "${name}" for cloud "${cloud}" from this client.`);
  },
});
