import { reviveController } from "../../admin/lifecycle.ts";
import type { Reporter } from "../../admin/reporter.ts";
import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { grigriVersion } from "../../base/version.ts";
import { Connection } from "../../client/connection.ts";
import { ClientFiles } from "../../client/files.ts";
import { awaitMembers, membersOf } from "../../client/members.ts";
import { chooseController } from "../../client/target.ts";
import { awaitAgents, awaitController, type Following } from "../../client/upgrade.ts";
import { ownProgram } from "../../host/upgrade-releases.ts";
import type { MemberStatus } from "../../protocol/members.ts";
import type { LaggingAgent, Release, UpgradePlan } from "../../protocol/upgrade.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration, text, toggle } from "../flags.ts";
import { connectTo, controllerFlag } from "../session.ts";
import { note, warn } from "../terminal.ts";

const defaultTimeoutMs = 900_000;
const followWithinMs = 120_000;

export const command = defineCommand({
  summary: "Move a controller, and then its agents, to this client's release.",
  details: `The release is first tried on a copy of the database. If it then does not come up, the controller goes back by itself.
Workloads keep running, and the upgrade goes on if this command is interrupted. Run it again to retry agents that went back.`,
  flags: {
    ...controllerFlag,
    "dry-run": toggle("Only try the release on a copy of the database"),
    "agent-version": text("VERSION", "Refuse unless this client has that version of grigri"),
    timeout: duration("How long to follow the upgrade (default: 15m)"),
  },
  unsupported: ["--agent-stream", "--build-agent", "--ignore-agent-versions"],
  examples: ["--dry-run", "-c prod"],
  async run(_, flags) {
    const wanted = flags["agent-version"] ?? grigriVersion;
    if (wanted !== grigriVersion) {
      throw new GrigriError("unsupported", `this client can upgrade only to its own release, ${grigriVersion}`, {
        hint: "install the grigri that you want, and run its upgrade-controller",
      });
    }
    const files = new ClientFiles();
    const target = chooseController(files, flags.controller);
    const name = `Controller "${target.controller}"`;
    const dryRun = flags["dry-run"];
    const status = await withActivity(
      `${dryRun ? "Checking" : "Upgrading"} "${target.controller}"`,
      async (reporter) => {
        const request = { version: grigriVersion, program: ownProgram(), dryRun };
        const connection = connectTo(target);
        const before = await membersOf(connection);
        const plan = await connection.call("upgrade-controller", request);
        const isCurrent = plan.from.id === plan.to.id;
        note(isCurrent ? `${name} already runs grigri ${grigriVersion}.` : describePlan(name, plan, dryRun));
        if (dryRun) return undefined;
        const following = follow(files, target.controller, reporter, flags.timeout ?? defaultTimeoutMs);
        if (!isCurrent) {
          await awaitController(plan, following);
          note(`${name} now runs grigri ${grigriVersion}.`);
        }
        if (before.length > 1) await followMembers(files, target.controller, plan, before, following);
        return awaitAgents(following);
      },
    );
    if (status) reportAgents(status.agents, status.lagging);
  },
});

/** One that was well before may seem lost while it restarts. */
async function followMembers(
  files: ClientFiles,
  name: string,
  { to }: UpgradePlan,
  before: readonly MemberStatus[],
  following: Following,
): Promise<void> {
  const well = before.flatMap(({ name, role }) => (role === "lost" ? [] : name));
  const lags = ({ role, release }: MemberStatus): boolean =>
    role !== "leaving" && release !== undefined && release.id !== to.id;
  const members = await awaitMembers({
    progress: following.progress,
    deadline: Math.min(following.deadline, performance.now() + followWithinMs),
    ask: () => membersOf(new Connection(chooseController(files, name).record, name)),
    pending: (member) => (lags(member) && well.includes(member.name) ? "it is moving to the release" : undefined),
  });
  for (const member of members.filter(lags))
    warn(`member ${member.name} still runs ${member.release?.version}; it follows once it can reach the others`);
}

function describePlan(name: string, { from, to, migrations }: UpgradePlan, dryRun: boolean): string {
  const show = ({ version, id }: Release): string =>
    from.version === to.version ? `${version} (build ${id})` : version;
  const move = `${dryRun ? "can move" : "is moving"} from grigri ${show(from)} to ${show(to)}`;
  return `${name} ${move}: a copy of its database loaded, after ${count(migrations, "migration")}.`;
}

/** Silence is expected here, so it goes unexplained. */
function follow(files: ClientFiles, name: string, reporter: Reporter, timeoutMs: number): Following {
  return {
    deadline: performance.now() + timeoutMs,
    progress: reporter.progress,
    async ask() {
      // A local controller that dies half-way has no service to start it again.
      await reviveController(files, name, { ...reporter, step: () => {} });
      return new Connection(chooseController(files, name).record, name).call("upgrade-status", {});
    },
  };
}

function reportAgents(agents: number, lagging: readonly LaggingAgent[]): void {
  if (agents > 0) note(`Agents on this release: ${agents - lagging.length} of ${agents}.`);
  for (const { model, machine, version, state, reason } of lagging) {
    const why = {
      failed: `the new agent did not come up: ${reason}`,
      away: "it upgrades when it next connects",
      waiting: "it upgrades when its hook or task has finished",
    };
    warn(`machine ${model}:${machine} still runs ${version}; ${why[state]}`);
  }
  const failed = lagging.filter(({ state }) => state === "failed").length;
  if (failed === 0) return;
  throw new GrigriError("unavailable", `${count(failed, "agent")} went back to the old release`, {
    hint: "those machines keep working; to try them again, repeat this command",
  });
}
