import { findLocal } from "../../admin/local/folder.ts";
import { GrigriError } from "../../base/errors.ts";
import { ClientFiles } from "../../client/files.ts";
import { awaitMembers } from "../../client/members.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { commaList, duration, text, usageError, whole } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { connectTo, controllerFlag } from "../session.ts";
import { warn } from "../terminal.ts";

const defaultTimeoutMs = 1_800_000;

export const command = defineCommand({
  summary: "Add members to a controller, so that it survives the loss of one.",
  details: `The controller's state must be in PostgreSQL. One member owns it, and the others stand by and forward to that one.
On a cloud, each member is a machine of the controller model, and remove-machine removes it. On local, each is a further
process on this host, and a lower number removes some. Repeating the command is harmless, and lists the members.`,
  flags: {
    ...controllerFlag,
    "num-members": whole("How many members there should be (default: 3)", 1, 7, { short: "n" }),
    constraints: text("CONSTRAINTS", "For the new machines, over those of the first"),
    to: commaList(
      "PLACE[,PLACE...]",
      "For each new member: zone=NAME or a host name; on local, an address to listen on",
    ),
    timeout: duration("How long to wait for them to join (default: 30m)"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "-n 5 --constraints mem=4G", "--to zone=b,zone=c"],
  async run(_, { controller, "num-members": count = 3, constraints, to, timeout = defaultTimeoutMs, format, output }) {
    const files = new ClientFiles();
    const target = chooseController(files, controller);
    const name = target.controller;
    const isLocal = target.record.type === "local";
    if (isLocal && constraints)
      throw usageError("--constraints does not apply to a local controller, which has no machine");
    if (isLocal && !findLocal(files, name))
      throw new GrigriError(
        "unsupported",
        "only the client that bootstrapped a local controller can add members to it",
      );
    const members = await withActivity(`Enabling high availability on "${name}"`, async (reporter) => {
      const { changes, warnings } = await connectTo(target).call("enable-ha", { count, constraints, to });
      for (const line of changes) reporter.step(line);
      for (const line of warnings) reporter.warn(line);
      if (isLocal)
        await (await import("../../admin/local/members.ts")).resizeLocal({ files, name, count, to, reporter });
      const local = findLocal(files, name)
        ?.folder.allMembers()
        .map((member) => member.memberName());
      return awaitMembers({
        ...{ count, deadline: performance.now() + timeout, progress: reporter.progress },
        ask: () => connectTo(chooseController(files, name)).call("members", {}),
        pending({ name, role, reason }) {
          if (local?.includes(name) === false) return "it is leaving";
          return role === "joining" || (local && role === "lost") ? reason : undefined;
        },
      });
    });
    const rows = members.map(({ name, role, addresses, release }) => [
      name,
      role,
      addresses.join(", "),
      release?.version ?? "",
    ]);
    if (format === "tabular") await emit(table(["Member", "Role", "Addresses", "Version"], rows), output);
    else await emitDocument({ members }, { format, output });
    for (const { name, reason } of members.filter(({ role }) => role === "lost"))
      warn(
        `member ${name} is lost: ${reason}; to replace it, run "grigri remove-machine -m controller ${name}", and this again`,
      );
    const late = members.filter(({ role }) => role === "joining");
    if (late.length === 0 && members.length >= count) return;
    throw new GrigriError(late.some(({ stuck }) => stuck) ? "unavailable" : "timeout", "not every member has joined", {
      problems: late.map(({ name, reason }) => ({ message: `member ${name}: ${reason}` })),
      hint: "the controller keeps trying; put that right, and run this command again to follow it",
    });
  },
});
