import { defineCommand } from "../command.ts";
import { commaList } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Let an application's open ports be reached from outside.",
  details: `It replaces what was set before for the same endpoints. On the local cloud the ports are published on
loopback, and "grigri status" shows where.`,
  arguments: "APP",
  flags: {
    ...modelFlag,
    endpoints: commaList("ENDPOINT,...", "Only the ports that were opened for these"),
    "to-cidrs": commaList("CIDR,...", "Only to these networks (default anyone)"),
  },
  unsupported: ["--to-spaces"],
  examples: ["proxy", "proxy --endpoints website --to-cidrs 192.0.2.0/24,2001:db8::/32"],
  async run([application = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(
      await connection.call("expose", { model, application, endpoints: flags.endpoints, cidrs: flags["to-cidrs"] }),
    );
  },
});
