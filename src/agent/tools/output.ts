/** The output formats of the tools. */
import { badArgument } from "./tool.ts";

const formats = ["smart", "json", "yaml"] as const;
type Format = (typeof formats)[number];

export function formatOf(flags: ReadonlyMap<string, string>): Format {
  const name = flags.get("format") ?? "smart";
  const format = formats.find((known) => known === name);
  if (format === undefined) throw badArgument(`invalid value "${name}" for option --format: unknown format "${name}"`);
  return format;
}

export async function render(value: unknown, format: Format): Promise<string> {
  if (format === "json") return `${JSON.stringify(value)}\n`;
  if (value === null) return "";
  if (format === "smart") {
    if (typeof value === "boolean") return value ? "True\n" : "False\n";
    if (typeof value !== "object") return value === "" ? "" : `${value}\n`;
    if (Array.isArray(value) && value.every((item) => typeof item === "string"))
      return value.map((item) => `${item}\n`).join("");
  }
  const { writeYaml } = await import("../../charm/yaml.ts");
  return writeYaml(value);
}
