import { closest } from "../base/suggest.ts";
import type { Catalogue, Command } from "./command.ts";
import { usageError } from "./flags.ts";

/** Juju 3.6's commands that grigri lacks. Each is refused as such, and not taken for a slip. */
export const absentCommands: readonly string[] = `add-k8s add-secret-backend add-space agree agreements
  collect-metrics consume default-region documentation download-backup find-offers
  firewall-rules get-annotations help-action-commands help-hook-commands help-tool metrics migrate
  move-to-space offer offers payloads regions remove-k8s remove-offer remove-saas remove-secret-backend
  remove-space rename-space resume-relation scale-application secret-backends set-annotations
  set-application-base set-credential set-default-region set-firewall-rule set-meter-status show-offer
  show-secret-backend show-space suspend-relation sync-agent-binary update-k8s update-public-clouds
  update-secret-backend upgrade-machine upgrade-model wait-for`.split(/\s+/);

/** What does the job of a command of Juju's, past or present, or of a word that other tools use. */
const nearest = new Map([
  ["wait-for", "wait"],
  ["add-relation", "integrate"],
  ["upgrade-charm", "refresh"],
  ["upgrade-juju", "upgrade-controller"],
  ["upgrade-model", "upgrade-controller"],
  ["run-action", "run"],
  ["scale-application", "add-unit"],
  ["scale", "add-unit"],
  ["logs", "debug-log"],
  ["log", "debug-log"],
  ["remove-model", "destroy-model"],
  ["remove-controller", "destroy-controller"],
]);

export interface FoundCommand {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly command: Command;
}

export async function findCommand(catalogue: Catalogue, word: string): Promise<FoundCommand> {
  const entries = Object.values(catalogue).flatMap((group) => Object.entries(group));
  for (const [name, { load, aliases = [] }] of entries) {
    if (name === word || aliases.includes(word)) return { name, aliases, command: (await load()).command };
  }
  const isJujus = absentCommands.includes(word.replace(/^list-/, ""));
  const names = entries.flatMap(([name, { aliases = [] }]) => [name, ...aliases]);
  const likely = nearest.get(word) ?? (isJujus ? undefined : closest(word, names));
  throw usageError(
    isJujus ? `Juju's command "${word}" is not supported` : `unknown command "${word}"`,
    likely ? `did you mean "${likely}"?` : 'run "grigri help" for the list of commands',
  );
}
