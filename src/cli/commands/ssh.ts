import { isatty } from "node:tty";
import { ssh } from "../../admin/ssh/visit.ts";
import { readSshWords } from "../../admin/ssh/words.ts";
import { defineCommand } from "../command.ts";
import { optionalToggle } from "../flags.ts";
import { exitCodeOf, planVisit, sshFlags } from "../ssh.ts";

export const command = defineCommand({
  summary: "Open a shell on a machine, or run a command there.",
  details: `TARGET is a machine, a unit or APP/leader. The flags below come before it. After it come OpenSSH's options, then
the command, which the machine's shell reads. The exit code is the command's, or 255 if the login fails.`,
  arguments: "[USER@]TARGET [OPTION...] [COMMAND...]",
  passesOn: true,
  flags: { ...sshFlags, pty: optionalToggle("Give the session a terminal (default: if the input is one)") },
  unsupported: ["--container", "--remote"],
  examples: ["0", "web/leader sudo journalctl -n 20", "--proxy root@0/lxd/1 -i ~/.ssh/ops uptime"],
  async run(words, flags) {
    const { target, options, command } = readSshWords(words);
    return exitCodeOf(await ssh(await planVisit(flags, options), { target, command, pty: flags.pty ?? isatty(0) }));
  },
});
