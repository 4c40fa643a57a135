import type { BaseStatus } from "../../protocol/status.ts";
import type { Application, Machine, Unit } from "../data/estate.ts";
import { Empty } from "../parts/states.tsx";
import { Meter } from "../parts/status.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { EntityLink } from "../parts/text.tsx";
import { NothingDeployed } from "./overview.tsx";
import type { Scope } from "./scope.ts";

export const baseOf = ({ name, channel }: BaseStatus): string => `${name}@${channel}`;

const applicationColumns: readonly Column<Application>[] = [
  {
    title: "Units",
    width: 150,
    text: ({ units }) => String(units.length),
    cell: ({ units }) => (
      <span class="row">
        <Meter of={units} />
        {units.length}
      </span>
    ),
  },
  { title: "Charm", width: 170, text: ({ detail }) => detail["charm-name"] },
  { title: "Rev", width: 76, text: ({ detail }) => String(detail["charm-rev"]) },
  { title: "Version", width: 110, text: ({ detail }) => detail.version ?? "" },
  { title: "Channel", width: 140, text: ({ detail }) => detail["charm-channel"] ?? "" },
];

const unitColumns: readonly Column<Unit>[] = [
  { title: "Agent", width: 110, text: ({ detail }) => detail["juju-status"].current },
  {
    title: "Machine",
    width: 110,
    text: ({ machine }) => machine,
    cell: ({ machine }) => <EntityLink kind="machine" name={machine} />,
  },
  { title: "Address", width: 145, text: ({ detail }) => detail["public-address"] ?? "" },
  { title: "Ports", width: 120, text: ({ detail }) => detail["open-ports"]?.join(", ") ?? "" },
];

const machineColumns: readonly Column<Machine>[] = [
  { title: "Address", width: 145, text: ({ detail }) => detail["dns-name"] ?? "" },
  { title: "Units", width: 86, text: ({ units }) => String(units.length) },
  { title: "Instance", width: 230, text: ({ detail }) => detail["instance-id"] },
  { title: "Base", width: 140, text: ({ detail }) => baseOf(detail.base) },
  { title: "Hardware", width: 300, text: ({ detail }) => detail.hardware ?? "" },
];

export function Applications(scope: Scope) {
  const rows = scope.estate.applications;
  if (rows.length === 0) return <NothingDeployed {...scope} />;
  const mark = ({ detail }: Application) => detail.exposed && <span class="tag">exposed</span>;
  return <Table kind="application" rows={rows} columns={applicationColumns} mark={mark} />;
}

export function Units({ estate: { units } }: Scope) {
  if (units.length === 0) return <None kind="units" />;
  const mark = ({ detail }: Unit) => detail.leader && <span class="tag">leader</span>;
  return <Table kind="unit" rows={units} columns={unitColumns} mark={mark} />;
}

export function Machines({ estate: { machines } }: Scope) {
  if (machines.length === 0) return <None kind="machines" />;
  return <Table kind="machine" rows={machines} columns={machineColumns} />;
}

function None({ kind }: { kind: "units" | "machines" }) {
  return (
    <div class="card fill">
      <Empty icon={kind} title={`No ${kind} yet`}>
        They come with the applications that are deployed.
      </Empty>
    </div>
  );
}
