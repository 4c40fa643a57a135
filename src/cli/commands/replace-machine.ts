import { notFound } from "../../base/suggest.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { confirm, noPromptFlag } from "../prompt.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Give a machine a new instance, and install its units there afresh.",
  details:
    "The old instance is deleted with its data and containers. The units keep their names, settings and relations.",
  arguments: "MACHINE",
  flags: { ...modelFlag, force: toggle("Even though its agent, or a container's, is connected"), ...noPromptFlag },
  examples: ["3", "3 --force --no-prompt"],
  async run([machine = ""], { force, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    const { uuid, machines } = await connection.call("show-model", { model });
    const ids = machines.map(({ id }) => id);
    if (!ids.includes(machine)) throw notFound("machine", machine, ids);
    const instance = machines.find(({ id }) => id === machine)?.instance;
    const inside = ids.filter((id) => id.startsWith(`${machine}/`)).join(", ");
    const question = `Replace machine ${machine}, and delete ${instance ?? "its old instance"} with all its data${inside && ` and its containers (${inside})`}?`;
    if (!flags["no-prompt"]) await confirm(question, "nothing was replaced");
    await reportChanges(await connection.call("replace-machine", { model: uuid, machine, force }));
  },
});
