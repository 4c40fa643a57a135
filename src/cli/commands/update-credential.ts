import { chooseCredential, knownCloudName } from "../../admin/clouds.ts";
import { changesClient, scopeToChange } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { credentialFlags, definitionOf, readCredentialFile, storeCredentials } from "../credential-changes.ts";
import { toggle, usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";

export const command = defineCommand({
  summary: "Change credentials on this client or a controller.",
  details: `Without a file, the controller gets this client's value. It tries one that is in use before taking it.
${changesClient}`,
  arguments: "[CLOUD] [NAME]",
  flags: { ...credentialFlags, force: toggle("Have the controller take it without trying it") },
  unsupported: ["--region"],
  examples: ["--file credentials.yaml", "lab ops --controller dev"],
  async run([named, name], { file, force, ...flags }) {
    if (force && !flags.controller) throw usageError("--force needs --controller");
    const scope = await scopeToChange(flags);
    const cloud = named && knownCloudName(scope, named);
    const options = { replace: true, force };
    if (file !== undefined)
      return storeCredentials(scope, await readCredentialFile(scope, file, { cloud, name }), options);
    if (!scope.remote || !cloud || !name) throw usageError("give --file, or else CLOUD, NAME and --controller");
    const credential = await chooseCredential(scope.files, cloud, definitionOf(scope, cloud), name);
    if (!credential) return;
    await reportChanges(await scope.remote.connection.call("put-credential", { cloud, ...credential, ...options }));
  },
});
