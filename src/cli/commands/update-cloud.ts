import { findCloud, forController } from "../../admin/clouds.ts";
import { own } from "../../base/records.ts";
import { CloudFiles } from "../../client/cloud-files.ts";
import { builtIn, cloudFileFlag, readCloudFile } from "../cloud-changes.ts";
import { changesClient, remoteCloud, scopeFlags, scopeToChange } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Change a cloud on this client or a controller.",
  details: `Without a file, the controller gets this client's definition.\n${changesClient}`,
  arguments: "NAME",
  flags: { ...scopeFlags, ...cloudFileFlag },
  examples: ["lab --file clouds.yaml", "lab --controller dev"],
  async run([named = ""], { file, ...flags }) {
    if (file === undefined && flags.controller === undefined) throw usageError("give --file, --controller or both");
    const { files, onClient, remote } = await scopeToChange(flags);
    const store = new CloudFiles(files.folder);
    const { name, definition } = file === undefined ? findCloud(files, named) : await readCloudFile(file, named);
    const isSaved = onClient && file !== undefined;
    if (isSaved && !own(store.clouds(), findCloud(files, name).name)) throw builtIn(name, "update");
    if (remote) {
      remoteCloud(remote, name);
      await reportChanges(
        await remote.connection.call("put-cloud", { name, definition: forController(definition), replace: true }),
      );
    }
    if (!isSaved) return;
    store.saveCloud(name, definition);
    note(`Updated cloud "${name}" on this client.`);
  },
});
