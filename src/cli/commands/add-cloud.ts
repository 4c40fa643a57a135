import {
  builtInClouds,
  checkDefinition,
  chooseCredential,
  clientClouds,
  findCloud,
  forController,
} from "../../admin/clouds.ts";
import type { CloudDefinition } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { own, same } from "../../base/records.ts";
import { checkName } from "../../charm/cloud-files.ts";
import { CloudFiles } from "../../client/cloud-files.ts";
import { builtIn, cloudFileFlag, readCloudFile } from "../cloud-changes.ts";
import { changesClient, type Scope, scopeFlags, scopeToChange } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { text, usageError } from "../flags.ts";
import { askForCloud } from "../interview.ts";
import { reportChanges } from "../output.ts";
import { eitherName } from "../session.ts";
import { note } from "../terminal.ts";

async function cloudToAdd(
  { files, remote }: Scope,
  name: string | undefined,
  file: string | undefined,
): Promise<{ name: string; definition: CloudDefinition }> {
  if (file !== undefined) return readCloudFile(file, name);
  const isKnown = name === "lxd" || own(clientClouds(files), name ?? "");
  return remote && name && isKnown ? findCloud(files, name) : askForCloud(name);
}

/** Returns whether the client lacks it. */
function isNewToClient({ files }: Scope, name: string, definition: CloudDefinition): boolean {
  const existing = own(clientClouds(files), name);
  if (!existing || same(existing, definition)) return !existing;
  if (own(builtInClouds(), name)) throw builtIn(name, "add");
  throw new GrigriError("already-exists", `this client already has a different cloud "${name}"`, {
    hint: `to change it, run: grigri update-cloud ${name} --file FILE`,
  });
}

export const command = defineCommand({
  summary: "Add a cloud to this client or a controller.",
  details: `Without a file it asks for the details, or gives the controller a cloud that this client has. The client's
credential goes with it. ${changesClient}`,
  arguments: "[NAME] [FILE]",
  flags: { ...scopeFlags, ...cloudFileFlag, credential: text("NAME", "The credential to give the controller") },
  unsupported: ["--force", "--target-controller"],
  examples: ["lab clouds.yaml", "lab --controller dev --credential ops", ""],
  async run([named, path], flags) {
    if (flags.credential && !flags.controller) throw usageError("--credential needs --controller");
    const scope = await scopeToChange(flags);
    const { files, onClient, remote } = scope;
    const { name, definition } = await cloudToAdd(scope, named, eitherName(path, flags.file));
    checkName("cloud", name);
    checkDefinition(name, definition);
    const isNew = onClient && isNewToClient(scope, name, definition);
    if (remote) {
      const { connection, clouds } = remote;
      const credential = await chooseCredential(files, name, definition, flags.credential);
      const held = clouds.find((each) => each.name === name)?.credentials ?? [];
      await reportChanges(await connection.call("put-cloud", { name, definition: forController(definition) }));
      if (credential && !held.some((each) => each.name === credential.name)) {
        await reportChanges(await connection.call("put-credential", { cloud: name, ...credential }));
      }
    }
    if (isNew) new CloudFiles(files.folder).saveCloud(name, definition);
    if (onClient) note(isNew ? `Added cloud "${name}" to this client.` : `This client already has cloud "${name}".`);
  },
});
