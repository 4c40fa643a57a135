import { defineCommand } from "../command.ts";
import { choice, toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Let an application's charm read the cloud's credential.",
  details: `The charm can then do all that the credential allows, such as deleting the project's firewall rules.`,
  arguments: "APP",
  flags: {
    ...modelFlag,
    remove: toggle("Take the trust back"),
    scope: choice(["cluster"], "Changes nothing: as in Juju, only Kubernetes has scopes"),
  },
  examples: ["integrator", "integrator --remove"],
  async run([application = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("trust", { model, application, trusted: !flags.remove }));
  },
});
