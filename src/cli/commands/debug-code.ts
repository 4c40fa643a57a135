import { defineCommand } from "../command.ts";
import { debug } from "../debugging.ts";
import { text } from "../flags.ts";
import { sshFlags } from "../ssh.ts";

export const command = defineCommand({
  summary: "Run a unit's hooks and actions on your terminal, to stop at breakpoints.",
  details: `Each one that is named, or every one, runs with JUJU_DEBUG_AT set, which tells the charm where to start its
debugger. Ctrl-C between hooks ends the session.`,
  arguments: "UNIT [HOOK|ACTION...]",
  flags: { ...sshFlags, at: text("PLACE,...", "The value of JUJU_DEBUG_AT (default: all)") },
  unsupported: ["--container", "--remote", "--pty"],
  examples: ["web/0", "--at hook web/leader config-changed"],
  run: (words, flags) => debug(words, flags, flags.at ?? "all"),
});
