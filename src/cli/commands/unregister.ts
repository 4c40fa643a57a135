import { findKept } from "../../admin/folder.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { confirm, noPromptFlag } from "../prompt.ts";
import { note, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Forget a controller, and leave it running.",
  details: "Only this client's files change. To remove the controller itself, use destroy-controller.",
  arguments: "NAME",
  flags: noPromptFlag,
  examples: ["dev"],
  async run([name = ""], flags) {
    const files = new ClientFiles();
    chooseController(files, name);
    const kept = findKept(files, name);
    warn(`controller "${name}" and its machines keep running, and this client no longer lists it`);
    if (kept) {
      warn(`its files stay in ${kept.folder.root}
  to list it again: grigri bootstrap ${kept.manifest.cloud.name} ${name}
  to remove it: grigri kill-controller ${name}`);
    }
    if (!flags["no-prompt"]) await confirm(`Forget controller "${name}"?`, "nothing was forgotten");
    files.removeController(name);
    note(`Controller "${name}" is unregistered.`);
  },
});
