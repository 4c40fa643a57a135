/** `npm run bench -- [GROUP | ROW]...` prints the table of docs/performance.md. */
import { cpus, loadavg, totalmem } from "node:os";
import { abuse } from "./abuse.ts";
import { churn, fleet, growth, idle } from "./fleet/groups.ts";
import { local } from "./local.ts";
import { lxd } from "./lxd.ts";
import { ansible, nomad } from "./peers/groups.ts";
import type { Group, Reading, Row } from "./row.ts";
import { scale } from "./scale.ts";

const groups: readonly Group[] = [nomad, ansible, local, abuse, scale, fleet, growth, idle, churn, lxd];

const figure = (value: number): string =>
  value >= 100 || value === 0 ? value.toFixed(0) : value.toPrecision(value >= 10 ? 3 : 2);
const printCells = (cells: readonly string[]): void => console.log(`| ${cells.join(" | ")} |`);

function verdict({ aim, unit }: Row<unknown>, { ours, other = Number.NaN }: Reading): string {
  if (!aim) return "";
  const [text, met] =
    "ratio" in aim ? [`${aim.ratio}x`, ours / other <= aim.ratio] : [`${aim.most} ${unit}`, ours <= aim.most];
  return `${text}, ${met ? "met" : "**missed**"}`;
}

function cells(row: Row<unknown>, reading: Reading): string[] {
  const { ours, other } = reading;
  const comparison =
    other === undefined ? ["", ""] : [`${row.against}: ${figure(other)} ${row.unit}`, `${figure(ours / other)}x`];
  return [`\`${row.name}\``, row.title, `${figure(ours)} ${row.unit}`, ...comparison, verdict(row, reading)];
}

async function run(group: Group, rows: readonly Row<unknown>[]): Promise<void> {
  const scene = await group.open();
  try {
    for (const row of rows) printCells(cells(row, await row.measure(scene)));
  } finally {
    await group.close(scene);
  }
}

const wanted = process.argv.slice(2);
const known = groups.flatMap((group) => [group.name, ...group.rows.map((row) => row.name)]);
const unknown = wanted.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`ERROR there is no benchmark ${JSON.stringify(unknown)}\nusage: npm run bench -- [GROUP | ROW]...`);
  for (const group of groups) console.error(`  ${group.name}: ${group.rows.map((row) => row.name).join(" ")}`);
  process.exit(2);
}

// Node parses these certificates at every start, which would pad both sides of a ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

const hardware = `${cpus().length} cores (${cpus()[0]?.model}), ${figure(totalmem() / 2 ** 30)} GiB`;
console.log(`${hardware}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)} at the start.\n`);
const headings = ["Row", "What", "grigri", "Against", "Ratio", "Aim"];
printCells(headings);
printCells(headings.map(() => "---"));
for (const group of groups) {
  const rows = group.rows.filter(({ name }) => !wanted.length || wanted.includes(name) || wanted.includes(group.name));
  if (rows.length === 0) continue;
  const missing = group.missing?.();
  if (missing === undefined) await run(group, rows);
  else {
    console.error(`Left out ${rows.map((row) => row.name).join(", ")}: "${group.name}" needs ${missing}.`);
    if (wanted.length > 0) process.exitCode = 1;
  }
}
