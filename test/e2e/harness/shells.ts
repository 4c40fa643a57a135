/** Completes lines in real shells, with the scripts that `grigri completion` prints. */
import { execFile, spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { packageFile } from "../../../src/host/installation.ts";
import type { Sandbox } from "./sandbox.ts";
import { patienceMs } from "./until.ts";

const interactive = {
  bash: { start: "bash --norc -i", setUp: 'eval "$(grigri completion bash)"' },
  zsh: { start: "zsh -f -i", setUp: 'bindkey -e; autoload compinit; compinit -u -D; eval "$(grigri completion zsh)"' },
};

export type Shell = "bash" | "zsh" | "fish";

/** The program that is missing, if any. util-linux's `script` gives a shell its terminal. */
export function lackedFor(shell: Shell): string | undefined {
  return [shell, ...(shell === "fish" ? [] : ["script"])].find((name) => spawnSync(name, ["--version"]).status !== 0);
}

/** What the last word of each line becomes when Tab is pressed. */
export async function pressTab({ folder, data }: Sandbox, shell: Shell, lines: readonly string[]): Promise<string[]> {
  const PATH = [packageFile("bin"), dirname(process.execPath), process.env.PATH].join(":");
  const options = { cwd: folder, env: { PATH, HOME: folder, GRIGRI_DATA: data, TERM: "vt100" }, timeout: patienceMs };
  if (shell === "fish") {
    const script = `grigri completion fish | source
      for line in $argv; set found (complete -C $line) (string split ' ' $line)[-1]; echo $found[1]; end`;
    const { stdout } = await promisify(execFile)("fish", ["--no-config", "-c", script, ...lines], options);
    return stdout.split("\n").slice(0, -1);
  }
  const { start, setUp } = interactive[shell];
  // Control-A goes to the start of the completed line, to have it printed and not run.
  const keys = [
    setUp,
    'last() { for word; do :; done; echo "<$((1))$word>"; }',
    ...lines.map((line) => `${line}\t\x01last `),
    "exit",
  ];
  const running = promisify(execFile)("script", ["-qec", start, "/dev/null"], options);
  running.child.stdin?.write(`${keys.join("\n")}\n`);
  return (await running).stdout.match(/(?<=<1).*(?=>)/g) ?? [];
}
