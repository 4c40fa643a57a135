import { type Color, oneLine, paint } from "./text.ts";

export type Cell = string | number | undefined | { readonly text: string; readonly color: Color | undefined };

export interface TableStyle {
  readonly color?: boolean;
  /** The headings of the columns that are aligned to the right. */
  readonly right?: readonly string[];
}

/** Columns two spaces apart, as in Juju. Every cell is made safe for a terminal. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[], style: TableStyle = {}): string {
  const cells = [headings, ...rows].map((row) =>
    row.map((cell) => {
      const text = oneLine(typeof cell === "object" ? cell.text : `${cell ?? ""}`);
      return { text, width: [...text].length, color: style.color && typeof cell === "object" ? cell.color : undefined };
    }),
  );
  const widths = headings.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.width ?? 0), 0));
  const lines = cells.map((row) => {
    const padded = row.map(({ text, width, color }, column) => {
      const padding = column === row.length - 1 ? "" : " ".repeat((widths[column] ?? 0) - width);
      return style.right?.includes(headings[column] ?? "")
        ? padding + paint(text, color)
        : paint(text, color) + padding;
    });
    return `${padded.join("  ").trimEnd()}\n`;
  });
  return lines.join("");
}
