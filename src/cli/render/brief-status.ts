/** Juju's two short forms of status: a line for each unit, and counts. */
import type { StatusDocument } from "../../protocol/status.ts";
import { colored, sorted } from "./cells.ts";
import { groupPorts, machinesIn, scalesIn, unitsIn } from "./status.ts";
import { oneLine, paint } from "./text.ts";

function painted(current: string, color: boolean): string {
  const cell = colored({ current });
  return color && typeof cell === "object" ? paint(current, cell.color) : current;
}

export function statusLines(status: StatusDocument, color: boolean): string {
  const lines = unitsIn(status).map(([name, unit]) => {
    const [agent, workload] = [unit["juju-status"], unit["workload-status"]].map(({ current }) =>
      painted(current, color),
    );
    const head = `${unit.machine ? "" : "  "}- ${name}: ${oneLine(unit["public-address"] ?? "")}`;
    return `${head} (agent:${agent}, workload:${workload}) ${groupPorts(unit["open-ports"] ?? [])}`.trimEnd();
  });
  return lines.map((line) => `${line}\n`).join("");
}

export function statusSummary(status: StatusDocument, color: boolean): string {
  const [units, scales] = [unitsIn(status).map(([, unit]) => unit), scalesIn(status)];
  const tally = (title: string, statuses: readonly string[]): string[] => [
    `# ${title}: (${statuses.length})`,
    ...[...new Set(statuses)]
      .sort()
      .map((one) => `  ${painted(one, color)}: ${statuses.filter((each) => each === one).length}`),
  ];
  const applications = sorted(status.applications).map(([name, { exposed }]) => {
    const { up = 0, all = 0 } = scales.get(name) ?? {};
    return `  ${name}  ${up}/${all}${exposed ? "  exposed" : ""}`;
  });
  const ports = groupPorts([...new Set(units.flatMap((unit) => unit["open-ports"] ?? []))]);
  const sections = [
    ...(ports ? [[`Utilizing ports: ${ports}`]] : []),
    tally(
      "Machines",
      machinesIn(status).map(([, machine]) => machine["juju-status"].current),
    ),
    tally(
      "Units",
      units.map((unit) => unit["workload-status"].current),
    ),
    [`# Applications: (${applications.length})`, ...applications],
  ];
  return sections.map((lines) => `${lines.join("\n")}\n`).join("\n");
}
