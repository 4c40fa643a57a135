import { defineCommand } from "../command.ts";
import bash from "../completion/bash.sh";
import fish from "../completion/fish.sh";
import { suggest } from "../completion/suggest.ts";
import zsh from "../completion/zsh.sh";
import { oneOf, toggle } from "../flags.ts";
import { readInput } from "../settings.ts";
import { print } from "../terminal.ts";

const scripts = { bash, zsh, fish };

export const command = defineCommand({
  summary: "Print the script that lets a shell complete commands, flags and names.",
  details: [
    "To use it, put the line for your shell in its start-up file:",
    '  ~/.bashrc                   eval "$(grigri completion bash)"',
    '  ~/.zshrc, after compinit    eval "$(grigri completion zsh)"',
    "  ~/.config/fish/config.fish  grigri completion fish | source",
  ].join("\n"),
  arguments: "bash|zsh|fish",
  flags: { suggest: toggle("For the scripts: read a command's words, one on a line, and complete the last") },
  examples: ["bash", "fish > ~/.config/fish/completions/grigri.fish"],
  async run([shell = ""], flags, catalogue) {
    const script = scripts[oneOf(["bash", "zsh", "fish"], shell)];
    if (!flags.suggest) return print(script);
    // The words come on standard input, since they may hold a secret.
    const words = (await readInput("-")).text.replace(/\n$/, "").split("\n");
    // A complaint would land in the middle of what the user is typing.
    const found = await suggest(catalogue, words).catch(() => []);
    await print(found.map((line) => `${line}\n`).join(""));
  },
});
