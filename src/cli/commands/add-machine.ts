import { limits } from "../../protocol/wire.ts";
import { defineCommand } from "../command.ts";
import { whole } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { machineFlags } from "../placement-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Add machines that have no units yet.",
  flags: {
    ...modelFlag,
    count: whole("How many machines (default 1)", 1, limits.unitsPerCall, { short: "n" }),
    ...machineFlags,
  },
  unsupported: ["--disks", "--private-key", "--public-key", "--series"],
  examples: ["", "-n 2 --constraints mem=2G"],
  async run(_args, { count, base, constraints, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("add-machine", { model, count, base, constraints }));
  },
});
