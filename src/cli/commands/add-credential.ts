import { isPublicCloud, knownCloudName } from "../../admin/clouds.ts";
import { checkName } from "../../charm/cloud-files.ts";
import { changesClient, scopeToChange } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { credentialFlags, definitionOf, readCredentialFile, storeCredentials } from "../credential-changes.ts";
import { usageError } from "../flags.ts";
import { askForCredential } from "../interview.ts";

export const command = defineCommand({
  summary: "Add credentials for a cloud to this client or a controller.",
  details: `Without a file it asks for the details. A trust token is traded for a certificate, and only that is kept.
${changesClient}`,
  arguments: "CLOUD",
  flags: credentialFlags,
  unsupported: ["--region"],
  examples: ["lab", "lab --file credentials.yaml --client --controller dev"],
  async run([named = ""], { file, ...flags }) {
    const scope = await scopeToChange(flags);
    const cloud = knownCloudName(scope, named);
    if (file === undefined && isPublicCloud(scope.files, cloud))
      throw usageError(`grigri cannot use cloud "${cloud}", and stores a credential for it only from --file`);
    const credentials =
      file === undefined
        ? [{ cloud, ...(await askForCredential(definitionOf(scope, cloud).type)) }]
        : await readCredentialFile(scope, file, { cloud });
    for (const { name } of credentials) checkName("credential", name);
    await storeCredentials(scope, credentials, { replace: false });
  },
});
