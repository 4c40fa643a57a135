import { scp } from "../../admin/ssh/visit.ts";
import { readScpWords } from "../../admin/ssh/words.ts";
import { defineCommand } from "../command.ts";
import { exitCodeOf, planVisit, sshFlags } from "../ssh.ts";
import { warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Copy files to, from or between machines.",
  details: `A path on a machine is [USER@]TARGET:PATH, where TARGET is a machine, a unit or APP/leader. The flags below come
first, and OpenSSH's options follow "--".`,
  arguments: "[OPTION...] SOURCE... DESTINATION",
  passesOn: true,
  flags: sshFlags,
  unsupported: ["--container", "--remote"],
  examples: ["notes.txt web/0:", "-- -r web/leader:/var/log/nginx .", "0:dump.sql 1:/tmp"],
  async run(words, flags) {
    const { options, locations } = readScpWords(words);
    if (!locations.some(({ target }) => target)) warn("no path is on a machine: write one as TARGET:PATH");
    return exitCodeOf(await scp(await planVisit(flags, options), locations));
  },
});
