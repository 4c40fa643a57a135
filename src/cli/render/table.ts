import { type Color, oneLine, paint, widthOf } from "./text.ts";

export type Cell = string | number | undefined | { readonly text: string; readonly color: Color | undefined };

export interface TableStyle {
  readonly color?: boolean;
  /** The headings of the columns that are aligned to the right. */
  readonly right?: readonly string[];
}

/** Columns two spaces apart, as in Juju. Every cell is made safe for a terminal. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[], style: TableStyle = {}): string {
  const all = [headings, ...rows];
  const widths = headings.map(() => 0);
  const texts = all.map((row) =>
    row.map((cell, column) => {
      const text = oneLine(typeof cell === "object" ? cell.text : `${cell ?? ""}`);
      widths[column] = Math.max(widths[column] ?? 0, widthOf(text));
      return text;
    }),
  );
  const isRight = headings.map((heading) => style.right?.includes(heading));
  const lines = all.map((row, line) => {
    const padded = row.map((cell, column) => {
      const text = texts[line]?.[column] ?? "";
      const padding = column === row.length - 1 ? "" : " ".repeat((widths[column] ?? 0) - widthOf(text));
      const painted = style.color && typeof cell === "object" ? paint(text, cell.color) : text;
      return isRight[column] ? padding + painted : painted + padding;
    });
    return `${padded.join("  ").trimEnd()}\n`;
  });
  return lines.join("");
}
