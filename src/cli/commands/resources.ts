import { compareNames } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import type { ResourceSpec } from "../../charm/definition.ts";
import type { ResourceContents } from "../../protocol/resources.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

interface Described {
  readonly name: string;
  readonly origin: "store" | "upload";
  readonly revision: string;
  readonly timestamp: string | undefined;
  readonly [key: string]: unknown;
}

/** Juju's fields. */
function describe(application: string, spec: ResourceSpec, contents: ResourceContents): Described {
  const content = own(contents, spec.name);
  return {
    resourceid: `${application}/${spec.name}`,
    applicationId: application,
    name: spec.name,
    type: spec.type,
    path: spec.filename,
    description: spec.description || undefined,
    revision: String(content?.revision ?? "-"),
    fingerprint: content?.fingerprint ?? "",
    size: content?.size ?? 0,
    origin: typeof content?.revision === "number" ? "store" : "upload",
    used: content !== undefined,
    timestamp: content && new Date(content.since).toISOString(),
  };
}

/** An upload is known by its time. */
function version({ origin, revision, timestamp }: Described): string {
  return origin === "store" ? revision : (timestamp?.slice(0, 16) ?? "-");
}

export const command = defineCommand({
  summary: "List the resources of an application or a unit.",
  details: "A unit has a resource once its charm has asked for it with resource-get.",
  arguments: "APP|UNIT",
  flags: {
    ...modelFlag,
    details: toggle("Show what each unit has, beside what it should have"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["web", "web --details", "web/0 --format json"],
  async run([of = ""], { format, output, details, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    const { application, declared, given, units } = await connection.call("resources", { model, of });
    const specs = declared.toSorted((a, b) => compareNames(a.name, b.name));
    const isUnit = of.includes("/");
    const show = async (rows: readonly unknown[], headings: string[], cells: string[][]): Promise<void> => {
      if (format !== "tabular")
        return emitDocument(isUnit ? rows : rows.length > 0 ? { resources: rows } : {}, { format, output });
      return rows.length > 0 ? emit(table(headings, cells), output) : note("No resources to display.");
    };

    if (details) {
      const rows = Object.entries(units)
        .sort(([a], [b]) => compareNames(a, b))
        .flatMap(([unitID, held]) =>
          specs.map((spec) => ({
            unitID,
            unit: describe(application, spec, held),
            expected: describe(application, spec, given),
          })),
        );
      const cells = rows.map(({ unitID, unit, expected }) => [unitID, expected.name, version(unit), version(expected)]);
      return show(rows, ["Unit", "Resource", "Revision", "Expected"], cells);
    }
    const rows = specs.map((spec) => describe(application, spec, isUnit ? (Object.values(units)[0] ?? {}) : given));
    if (isUnit)
      return show(
        rows,
        ["Resource", "Revision"],
        rows.map((row) => [row.name, version(row)]),
      );
    return show(
      rows,
      ["Resource", "Supplied by", "Revision"],
      rows.map((row) => [row.name, row.used ? row.origin : "-", version(row)]),
    );
  },
});
