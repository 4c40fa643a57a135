import { checkName } from "../../charm/cloud-files.ts";
import { changesClient, knownCloudName, scopeToChange } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { credentialFlags, definitionOf, readCredentialFile, storeCredentials } from "../credential-changes.ts";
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
    const { type } = definitionOf(scope, cloud);
    const credentials =
      file === undefined
        ? [{ cloud, ...(await askForCredential(type)) }]
        : await readCredentialFile(scope, file, { cloud });
    for (const { name } of credentials) checkName("credential", name);
    await storeCredentials(scope, credentials, { replace: false });
  },
});
