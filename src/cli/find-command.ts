import { closest } from "../base/suggest.ts";
import type { Catalogue, Command } from "./command.ts";
import { usageError } from "./flags.ts";

/** Juju 3.6's commands. One that is not in our catalogue is refused as such, and not taken for a slip. */
const jujuCommands = `actions add-cloud add-credential add-k8s add-secret add-secret-backend add-space add-ssh-key
add-storage add-user agree agreements attach-resource attach-storage autoload-credentials bind cancel-task
change-user-password charm-resources clouds collect-metrics constraints consume controller-config create-backup
create-storage-pool credentials dashboard debug-code debug-hooks default-credential default-region detach-storage
diff-bundle disable-command disable-user disabled-commands documentation download download-backup enable-command
enable-destroy-controller enable-ha enable-user exec export-bundle find find-offers firewall-rules grant grant-cloud
grant-secret help-action-commands help-hook-commands help-tool import-filesystem import-ssh-key info kill-controller
login logout metrics migrate model-constraints model-defaults model-secret-backend move-to-space offer offers
operations payloads refresh regions register reload-spaces remove-cloud remove-credential remove-k8s remove-offer
remove-saas remove-secret remove-secret-backend remove-space remove-ssh-key remove-storage remove-storage-pool
remove-user rename-space resources resume-relation retry-provisioning revoke revoke-cloud revoke-secret run
scale-application scp secret-backends secrets set-application-base set-constraints set-credential set-firewall-rule
set-meter-status set-model-constraints show-action show-application show-cloud show-credential show-machine show-offer
show-operation show-secret show-secret-backend show-space show-status-log show-storage show-task show-unit show-user
spaces ssh ssh-keys storage storage-pools subnets suspend-relation sync-agent-binary trust unregister update-cloud
update-credential update-k8s update-public-clouds update-secret update-secret-backend update-storage-pool
upgrade-controller upgrade-machine upgrade-model users wait-for whoami`;

const nearest = new Map([
  ["wait-for", "wait"],
  ["add-relation", "integrate"],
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
  const isJujus = jujuCommands.split(/\s/).includes(word.replace(/^list-/, ""));
  const names = entries.flatMap(([name, { aliases = [] }]) => [name, ...aliases]);
  const likely = nearest.get(word) ?? (isJujus ? undefined : closest(word, names));
  throw usageError(
    isJujus ? `Juju's command "${word}" is not supported` : `unknown command "${word}"`,
    likely ? `did you mean "${likely}"?` : 'run "grigri help" for the list of commands',
  );
}
