import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import type { Connection } from "../../client/connection.ts";
import type { AuthorityStatus, Lag } from "../../protocol/authority.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { duration, toggle, usageError } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { controllerFlag, openController } from "../session.ts";
import { note } from "../terminal.ts";

const defaultTimeoutMs = 60_000;
const mostShown = 20;

export const command = defineCommand({
  summary: "Replace the controller's certificate authority.",
  details: `The first run makes a new authority, and has machines and clients trust it beside the old one. --finish then
retires the old one. Whoever was away throughout still gets in afterwards, and learns the new one, unless you add --force.
If this command is interrupted, repeat it.`,
  flags: {
    ...controllerFlag,
    status: toggle("Only show the authorities, and who lacks the newest"),
    finish: toggle("Move the controller to the new authority, and retire the old one"),
    force: toggle("With --finish: drop every earlier authority, and lock out whoever has no other"),
    timeout: duration("How long to wait for connected machines (default: 1m)"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "--status", "--finish", "--finish --force"],
  async run(_, { controller, finish, force, format, output, timeout = defaultTimeoutMs, ...flags }) {
    if (force && !finish) throw usageError("--force goes only with --finish");
    if (flags.status && finish) throw usageError("--status changes nothing, and cannot go with --finish");
    const connection = await openController(controller);
    // Its reply also brings this client up to date, before the old authority can go.
    let status = await connection.call("ca-status", {});
    if (!flags.status) {
      await (finish ? connection.call("finish-ca-rotation", { force }) : connection.call("rotate-ca", {}));
      status = await follow(connection, timeout);
    }
    await (format === "tabular" ? emit(render(status), output) : emitDocument(status, { format, output }));
    const waiting = waitingIn(status).length;
    if (!flags.status && waiting > 0) {
      throw new GrigriError("timeout", `${count(waiting, "connected machine")} did not take the change in time`, {
        hint: 'the controller keeps trying; for the cause, run "grigri debug-log -m controller"',
      });
    }
    if (status.authorities[0]?.stage === "next")
      note(`Both authorities are trusted. To retire the old one, run: grigri rotate-ca -c ${connection.name} --finish`);
    else if (finish) note("The rotation is finished. Take a new backup: the earlier ones hold the old authority.");
  },
});

function waitingIn(status: AuthorityStatus): AuthorityStatus["lagging-machines"] {
  return status["lagging-machines"].filter(({ state }) => state === "waiting");
}

function follow(connection: Connection, timeoutMs: number): Promise<AuthorityStatus> {
  const deadline = performance.now() + timeoutMs;
  return withActivity("Telling the machines", async (reporter) => {
    // The first reply gives this client the change, so only the second can count it.
    await connection.call("controller", {});
    for (let pauseMs = 50; ; pauseMs = Math.min(1000, 2 * pauseMs)) {
      const status = await connection.call("ca-status", {});
      const waiting = waitingIn(status);
      if (waiting.length === 0 || performance.now() >= deadline) return status;
      const unmet = waiting.slice(0, mostShown).map(({ model, machine }) => {
        return { subject: `machine ${model}:${machine}`, reason: "saving the authority", stuck: false };
      });
      reporter.progress({ unmet, total: waiting.length });
      await pause(pauseMs);
    }
  });
}

function render({ authorities, machines, repair, ...status }: AuthorityStatus): string {
  const [lagging, users] = [status["lagging-machines"], status["lagging-users"]];
  const advice: Record<Lag, string> = {
    waiting: "it is being told",
    away: "it learns when it next connects",
    "locked-out": "run the command below on it",
  };
  const rows = [
    ...lagging.map(({ model, machine, state }) => [`machine ${model}:${machine}`, state, advice[state]]),
    ...users.map(({ user, state }) => [
      `user ${user}`,
      state,
      state === "away" ? "their client learns at its next command" : `grigri change-user-password ${user} --reset`,
    ]),
  ];
  const known = authorities.map(({ fingerprint, stage, expires }) => [fingerprint, stage, expires.slice(0, 10)]);
  return [
    table(["Authority", "Stage", "Expires"], known),
    `Machines up to date: ${machines - lagging.length} of ${machines}\n`,
    ...(rows.length > 0 ? [table(["Behind", "State", "Next"], rows)] : []),
    ...(repair ? [`${repair}\n`] : []),
  ].join("\n");
}
