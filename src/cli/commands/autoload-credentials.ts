import { discover, usualWhereabouts } from "../../admin/discovery.ts";
import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import { addFound } from "../autoload.ts";
import { changesClient, scopeFlags, scopeToChange } from "../cloud-scope.ts";
import { defineCommand } from "../command.ts";
import { oneOf } from "../flags.ts";
import { type Ask, interview } from "../interview.ts";
import { noPromptFlag } from "../prompt.ts";
import { canAsk, tell, warn } from "../terminal.ts";

function reportSkipped(source: string, error: GrigriError): void {
  const reasons = (error.problems ?? [{ message: describeError(error), hint: error.hint }]).map(
    ({ at, message, hint }) => [at && `${at}: `, message, hint && `; ${hint}`].filter(Boolean).join(""),
  );
  tell(`Skipped ${source}: ${reasons.join("\n  ")}`);
}

export const command = defineCommand({
  summary: "Add the clouds and credentials that OpenStack's clients or Juju keep on this host.",
  details: `Reads OS_* variables, OpenStack's clouds.yaml and secure.yaml, and Juju's clouds.yaml and credentials.yaml, and
changes none of them. On a terminal it asks before each addition. It replaces nothing. ${changesClient}`,
  arguments: "[TYPE]",
  flags: { ...scopeFlags, ...noPromptFlag },
  examples: ["", "openstack --client --controller dev"],
  async run([named], flags) {
    const type = named === undefined ? undefined : oneOf(["openstack", "lxd", "maas"], named);
    const scope = await scopeToChange(flags);
    const where = usualWhereabouts();
    const { found, skipped, warnings } = discover(where, scope.files.folder, type);
    for (const warning of new Set(warnings)) warn(warning);
    for (const { source, error } of skipped) reportSkipped(source, error);
    let usable = 0;
    const addAll = async (ask?: Ask): Promise<void> => {
      for (const each of found) {
        try {
          await addFound(scope, each, ask);
          usable++;
        } catch (error) {
          if (!hasCode(error, "invalid", "already-exists")) throw error;
          reportSkipped(each.source, error);
        }
      }
    };
    await (canAsk() && !flags["no-prompt"] ? interview(addAll) : addAll());
    if (usable > 0) return;
    if (type !== undefined && type !== "openstack") {
      throw new GrigriError("not-found", `found no ${type} cloud to add`, {
        detail: `looked in Juju's folder, ${where.jujuFolder}`,
        hint: "set JUJU_DATA if Juju keeps its files elsewhere, or use add-cloud and add-credential",
      });
    }
    throw new GrigriError("not-found", "found no cloud or credential to add", {
      detail: `looked at the OS_* variables, and in ${[...where.openStackFolders, where.jujuFolder].join(", ")}`,
      hint: "source your project's openrc file and run this again, or use add-cloud and add-credential",
    });
  },
});
