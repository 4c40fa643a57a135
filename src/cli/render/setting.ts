import type { ConfigValue } from "../../charm/definition.ts";
import type { Cell } from "./table.ts";

export function valueCell(value: ConfigValue | undefined): Cell {
  if (typeof value === "boolean") return { text: `${value}`, color: value ? "green" : "red" };
  return value === "" ? '""' : (value ?? "-");
}
