import { findCloud, isPublicCloud } from "../../admin/clouds.ts";
import { own } from "../../base/records.ts";
import { CloudFiles } from "../../client/cloud-files.ts";
import { ClientFiles } from "../../client/files.ts";
import { defineCommand } from "../command.ts";
import { toggle, usageError } from "../flags.ts";
import { emitValue } from "../output.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Read or choose the credential that this client uses for a cloud.",
  arguments: "CLOUD [NAME]",
  flags: { reset: toggle("Have no default") },
  examples: ["lab ops", "lab --reset"],
  async run([named = "", name], { reset }) {
    if (reset && name !== undefined) throw usageError("either name a credential, or give --reset");
    const files = new ClientFiles();
    const store = new CloudFiles(files.folder);
    const cloud = isPublicCloud(files, named) ? named : findCloud(files, named).name;
    if (name !== undefined && !store.credentialNames(cloud).includes(name)) throw store.noSuchCredential(cloud, name);
    const isChange = reset || name !== undefined;
    if (isChange) store.saveDefault(cloud, "credential", name);
    const current = own(store.credentials(), cloud)?.defaultCredential;
    if (current === undefined) note(`Cloud "${cloud}" has no default credential.`);
    else if (isChange) note(`The default credential for cloud "${cloud}" is "${current}".`);
    else await emitValue(current, undefined);
  },
});
