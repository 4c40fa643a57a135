import { defineCommand } from "../command.ts";
import { debug } from "../debugging.ts";
import { sshFlags } from "../ssh.ts";

export const command = defineCommand({
  summary: "Get a shell in place of a unit's hooks and actions.",
  details: `Each one that is named, or every one, opens a shell with its environment and tools. Run the charm's code from there;
the shell's exit status is the result. Ctrl-C between hooks ends the session.`,
  arguments: "UNIT [HOOK|ACTION...]",
  flags: sshFlags,
  unsupported: ["--container", "--remote", "--pty"],
  examples: ["web/0", "web/leader config-changed db-relation-changed"],
  run: (words, flags) => debug(words, flags),
});
