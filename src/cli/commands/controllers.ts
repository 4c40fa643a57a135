import { describeError } from "../../base/errors.ts";
import { jujuVersion } from "../../base/version.ts";
import { ClientFiles } from "../../client/files.ts";
import { membersOf } from "../../client/members.ts";
import { refreshModels } from "../../client/models.ts";
import { chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { cloudAndRegion } from "../render/status.ts";
import { table } from "../render/table.ts";
import { connectTo } from "../session.ts";
import { note, warn } from "../terminal.ts";

const headings = ["Controller", "Model", "User", "Access", "Cloud/Region", "Models", "Nodes", "HA", "Version"];

type Counts = Readonly<{ machines: number; members: Readonly<{ active: number; total: number }> | undefined }>;

/** Undefined, with a warning, if the controller cannot say. */
async function countMachines(files: ClientFiles, name: string): Promise<Counts | undefined> {
  try {
    const connection = connectTo(chooseController(files, name));
    const models = await refreshModels(files, connection);
    files.saveAccess(name, (await connection.call("show-user", {})).access);
    const members = await membersOf(connection);
    const active = members.filter(({ role }) => role === "owner" || role === "standby").length;
    return {
      machines: models.reduce((sum, { machines }) => sum + machines.length, 0),
      members: members.length > 1 ? { active, total: members.length } : undefined,
    };
  } catch (error) {
    warn(describeError(error));
    return undefined;
  }
}

function describeMembers(members: Counts["members"], isKnown: boolean): string {
  if (!members) return isKnown ? "none" : "-";
  return members.active === members.total ? `${members.total}` : `${members.active}/${members.total}`;
}

export const command = defineCommand({
  summary: "List the controllers that this client knows.",
  flags: {
    refresh: toggle("Ask each controller for its models, machines and members, and your access"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  unsupported: ["--managed"],
  examples: ["", "--refresh --format json"],
  async run(_args, { refresh, format, output }) {
    const files = new ClientFiles();
    const names = files.controllerNames();
    const machines = refresh ? await Promise.all(names.map((name) => countMachines(files, name))) : [];
    const entries = names.map((name, index) => {
      const { uuid, addresses, caCert, cloud, region, user } = chooseController(files, name).record;
      const details = {
        "current-model": files.currentModel(name),
        user: user || undefined,
        access: files.access(name),
        "recent-server": addresses[0],
        uuid,
        "api-endpoints": addresses,
        "ca-cert": caCert,
        cloud,
        region,
        "agent-version": jujuVersion,
        "model-count": files.models(name).size,
        "machine-count": machines[index]?.machines,
        "controller-machines": machines[index]?.members,
      };
      return [name, details] as const;
    });
    const current = files.currentController();
    if (format !== "tabular") {
      const document = { controllers: Object.fromEntries(entries), "current-controller": current ?? "" };
      return emitDocument(document, { format, output });
    }
    if (names.length === 0) return note("There is no controller yet. Create one: grigri bootstrap local");
    const rows = entries.map(([name, each]) => [
      name === current ? `${name}*` : name,
      each["current-model"]?.replace(`${each.user}/`, "") ?? "-",
      each.user ?? "-",
      each.access ?? "-",
      cloudAndRegion(each),
      each["model-count"],
      each["machine-count"] ?? "-",
      describeMembers(each["controller-machines"], refresh || each["api-endpoints"].length === 1),
      each["agent-version"],
    ]);
    return emit(table(headings, rows, { right: ["Models", "Nodes", "HA"] }), output);
  },
});
